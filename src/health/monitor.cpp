#include "rdma_qos/health/monitor.hpp"

#include <cmath>

#include "health/checks.hpp"
#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/health/files.hpp"
#include "rdma_qos/reconcile/bounce.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

/// Network managers take links down and up while the host boots.
constexpr Time kEndOfBoot{5min};
constexpr Duration kFlapMemory = 1h;
constexpr std::size_t kDropsOfAFlap = 3;
constexpr Duration kLossAfterBounce = 5s;
constexpr Duration kShortestTally = 500ms;

/// The NIC with only the fields that selectors match.
Nic outline_of(const Nic& nic) {
  Link link{.name = nic.name(), .altnames = nic.link.value_or(Link{}).altnames};
  append(link.altnames, transformed(nic.uppers, &Link::name));
  return {.id = nic.id,
          .function = {.pci = nic.function.pci, .driver = nic.function.driver},
          .link = link,
          .rdma = RdmaPort{nic.rdma ? nic.rdma->device : ""}};
}

PortHealth identity_of(const Nic& nic, const std::string& group) {
  const Nic outline = outline_of(nic);
  PortHealth port{nic.name(), group, nic.function.pci, outline.rdma.value().device,
                  outline.link.value().altnames};
  append(port.selectors,
         {port.name, group, port.pci, port.rdma_device, "driver:" + nic.function.driver, "all"});
  std::erase(port.selectors, "");
  return port;
}

bool is_ignored_by(const Group& group, HealthCheck check) {
  return group.health && group.health->ignore.contains(check);
}

HealthFinding fails_if(bool is_bad, HealthCheck check, std::string reason) {
  return {check, is_bad ? HealthLevel::kFail : HealthLevel::kOk, Fault::kNode, std::move(reason)};
}

}  // namespace

HealthMonitor::HealthMonitor(Kernel& kernel, const StateDirectory& state)
    : kernel_(kernel), state_(state), memory_(load_health_memory(state.path())) {
  for (auto& [id, memory] : memory_) {
    memory.window.advance(kernel_.now(), std::nullopt);
  }
}

void HealthMonitor::forget_counters() {
  for (auto& [id, memory] : memory_) {
    memory.window = {};
  }
}

void HealthMonitor::note_scan(const Profile& profile, const HostSnapshot& host) {
  const Assignment& assignment = host.assignment;
  std::map<std::string, Port> before = std::exchange(ports_, {});
  std::set<std::string> present{kHostId};
  for (const Member& member : assignment.members) {
    const Nic& nic = member.nic;
    if (!member.is_in_group()) {
      continue;
    }
    present.insert(nic.id);
    if (only_inherits(member, assignment)) {
      continue;
    }
    const auto known = before.find(nic.id);
    const bool is_same = known != before.end() && has_same_counters(known->second.member.nic, nic);
    Port& port = ports_[nic.id] = is_same
                                      ? std::move(known->second)
                                      : Port{.pfc = member.desired.pfc().value_or(PrioritySet())};
    port.member = member;
    memory_[nic.id].nic = outline_of(nic);
    // VFs come and go with their pods, so one that vanishes is not reported.
    memory_[nic.id].nic.id = nic.is_vf() ? "" : nic.id;
  }
  std::erase_if(settings_, [&](const auto& entry) { return !present.contains(entry.first); });
  ignored_.clear();
  for (const HealthCheck check : all_up_to<HealthCheck::kDaemon>()) {
    if (!profile.groups.empty() && std::ranges::all_of(profile.groups, [&](const Group& group) {
          return is_ignored_by(group, check);
        })) {
      ignored_.insert(check);
    }
  }
  find_lacking(profile, host);
}

void HealthMonitor::find_lacking(const Profile& profile, const HostSnapshot& host) {
  const Assignment& assignment = host.assignment;
  const Topology& topology = host.topology;
  std::erase_if(memory_, [&](const auto& entry) {
    const auto now = std::ranges::find(topology.nics, entry.first, &Nic::id);
    const bool is_whole = now != topology.nics.end() && now->link && now->rdma;
    return !follows(entry.first) && (is_whole || entry.second.nic.id.empty());
  });
  Topology vanished;
  for (const auto& [id, memory] : memory_) {
    if (!follows(id) && !topology.unreadable.contains(memory.nic.name())) {
      vanished.nics.push_back(memory.nic);
    }
  }
  lacking_ = {};
  const auto add = [&](PortHealth port, HealthFinding finding) {
    const auto group = std::ranges::find(profile.groups, port.group, &Group::name);
    if (group == profile.groups.end() || !is_ignored_by(*group, finding.check)) {
      finding.nic = port.name;
      port.checked = {finding.check};
      lacking_.add(finding);
    }
    if (!port.name.empty()) {
      lacking_.ports.push_back(port);
    }
  };
  for (const Member& ghost :
       vanished.nics.empty() ? std::vector<Member>() : assign(vanished, profile).members) {
    if (ghost.is_in_group()) {
      add(identity_of(ghost.nic, ghost.group),
          fails_if(true, HealthCheck::kLink, "it has vanished since boot"));
    }
  }
  for (const NicReport& absent : assignment.absent) {
    const PortHealth port{.name = absent.name,
                          .group = absent.group,
                          .selectors = {absent.name, absent.group, "all"}};
    const bool is_said = std::ranges::any_of(lacking_.ports, [&](const PortHealth& other) {
      return contains(other.selectors, absent.name);
    });
    if (absent.status() == Status::kUnreadable) {
      add(port, judge_settings({}, absent));
    } else if (absent.counts && absent.status() == Status::kMissing && !is_said) {
      add(port, fails_if(true, HealthCheck::kLink, "it is missing"));
    }
  }
  for (const auto& [group, condition] : assignment.problems) {
    add({.group = group}, {.check = HealthCheck::kProfile,
                           .level = HealthLevel::kFail,
                           .reason = fmt::format("group {}: {}", group, condition.reason),
                           .group = group});
  }
  if (ports_.empty() && !assignment.members.empty() && !ignored_.contains(HealthCheck::kProfile)) {
    add({}, fails_if(true, HealthCheck::kProfile, "the profile manages none of the RoCE ports"));
  }
}

void HealthMonitor::note_settings(const Member& member, const NicReport& report) {
  const std::string& id = member.nic.id;
  const auto port = ports_.find(id);
  // A whole NIC is pending for a moment, while it is renamed or another process writes to it.
  const bool was_not_read = report.condition.status == Status::kPending;
  if (was_not_read && (port == ports_.end() || settings_.contains(id))) {
    return;
  }
  HealthFinding& finding = settings_[id] = judge_settings(member, report);
  finding.nic = report.name;
  if (port == ports_.end()) {
    // The port's finding gives the cause of a pending VF, unless the VF alone is lossy.
    const bool only_waits = member.nic.is_vf() && report.status() == Status::kPending &&
                            report.settings.is_lossless != false;
    if (finding.level == HealthLevel::kOk || only_waits ||
        member.health.ignore.contains(HealthCheck::kSettings)) {
      settings_.erase(id);
    }
  } else if (const auto pfc = value_as<PrioritySet>(report.settings.actual(Setting::kPfc));
             pfc && port->second.pfc != *pfc) {
    port->second.pfc = *pfc;
    port->second.sample.reset();
  }
}

void HealthMonitor::look_at_link(const std::string& id) {
  Port& port = ports_.at(id);
  const Nic& nic = port.member.nic;
  const Result<LinkState> link = nic.link ? kernel_.link(nic.link->index) : Error{};
  const std::optional<LinkState> before =
      std::exchange(port.link, link ? std::optional(*link) : std::nullopt);
  port.next_look = kNever;
  if (!link) {
    return;
  }
  const Time now = kernel_.now();
  std::vector<Time>& drops = memory_.at(id).drops;
  const History saved = state_.load(id, now).value_or({});
  port.moved_gid = moved_gid(saved, nic, kernel_);
  if (const std::optional<Interruption>& bounce = saved.interruption;
      bounce && bounce != port.finished_bounce && saved.link_index == nic.link.value().index) {
    port.calm_from = std::min(now, bounce->time + Interruption::kTimeToRecover) + kLossAfterBounce;
    if (bounce->is_over(*link, now)) {
      port.finished_bounce = bounce;
    } else {
      const Time dropped = bounce->time + Interruption::kTimeToDrop;
      port.next_look = now < dropped ? dropped : bounce->time + Interruption::kTimeToRecover;
    }
  } else if (before && now >= kEndOfBoot && link->carrier_changes > before->carrier_changes) {
    // The kernel counts both losses and returns of the carrier, so half are losses.
    const unsigned changes = link->carrier_changes - before->carrier_changes;
    const std::size_t losses = (changes + (before->has_carrier ? 1 : 0)) / 2;
    drops.insert(drops.begin(), std::min(losses, kDropsOfAFlap), now);
  }
  std::erase_if(drops, [&](Time drop) { return now - drop > kFlapMemory; });
  drops.resize(std::min(drops.size(), kDropsOfAFlap));
  if (!link->has_carrier) {
    port.speed = {};
  } else if (port.speed == Rate{} || !before || before->carrier_changes != link->carrier_changes) {
    port.speed = kernel_.link_speed(nic.link.value()).value_or({});
  }
}

Time HealthMonitor::look_at_bounced_links() {
  Time next = kNever;
  for (auto& [id, port] : ports_) {
    if (port.next_look <= kernel_.now()) {
      look_at_link(id);
    }
    next = std::min(next, port.next_look);
  }
  return next;
}

void HealthMonitor::note_counters(const std::string& id, const PortCounters& counters) {
  Port& port = ports_.at(id);
  const Member& member = port.member;
  const Time now = kernel_.now();
  if (port.sample && now - port.sample->time < kShortestTally) {
    return;
  }
  const std::optional<TrafficMarking>& rdma = member.desired.rdma;
  std::optional<Tally> tally;
  if (port.sample && !port.is_bouncing() && port.sample->time >= port.calm_from) {
    const Duration length = now - port.sample->time;
    if (const Growth grown = growth(port.sample->counters, counters); !grown.saw_reset) {
      tally = {
          now, length,
          counts_of(grown.counters, port.pfc, rdma ? std::optional(rdma->priority) : std::nullopt)};
    }
  }
  port.sample = {now, counters};
  PortMemory& memory = memory_.at(id);
  memory.window.advance(now, tally);
  memory.traffic =
      judge_traffic(memory.window, {member, !port.pfc.empty(), port.speed}, memory.traffic);
  // A VF, and a device that is not PCIe, shows none or 0. All ones is a device that is gone.
  const std::uint64_t lanes =
      kernel_.read_number(member.nic.function.path + "/current_link_width").value_or(0);
  port.pcie_lanes = lanes > 0 && lanes <= 32 ? std::optional(lanes) : std::nullopt;
}

std::optional<HealthFinding> HealthMonitor::judge_link(const Port& port) const {
  if (!port.link) {
    return std::nullopt;
  }
  if (!port.link->is_up) {
    return fails_if(true, HealthCheck::kLink, "it is set down");
  }
  if (!port.link->has_carrier && !port.is_bouncing()) {
    return fails_if(true, HealthCheck::kLink, "no carrier");
  }
  return fails_if(memory_.at(port.member.nic.id).drops.size() >= kDropsOfAFlap, HealthCheck::kLink,
                  fmt::format("flapping: {} link drops within an hour", kDropsOfAFlap));
}

std::vector<const HealthMonitor::Port*> HealthMonitor::peers_of(const Port& port) const {
  const auto kind_of = [](const Member& member) {
    return std::tie(member.group, member.nic.function.driver, member.nic.function.pci_device_id);
  };
  std::vector<const Port*> peers;
  for (const auto& [id, other] : ports_) {
    if (kind_of(other.member) == kind_of(port.member)) {
      peers.push_back(&other);
    }
  }
  return peers;
}

std::vector<HealthFinding> HealthMonitor::judge_port(const Port& port) const {
  const std::string& id = port.member.nic.id;
  std::vector<HealthFinding> outcomes =
      transformed(memory_.at(id).traffic, [](const auto& entry) { return entry.second; });
  if (settings_.contains(id)) {
    outcomes.push_back(settings_.at(id));
  }
  if (const std::optional<HealthFinding> link = judge_link(port)) {
    outcomes.push_back(*link);
    outcomes.push_back(
        {HealthCheck::kGid, port.moved_gid.empty() ? HealthLevel::kOk : HealthLevel::kWarn,
         Fault::kNode,
         port.moved_gid + ": once nothing uses the address, remove it and add it again"});
  }
  std::uint64_t fastest = 0;
  std::uint64_t widest = 0;
  for (const Port* peer : peers_of(port)) {
    fastest = std::max(fastest, peer->speed.kilobits_per_second);
    widest = std::max(widest, peer->pcie_lanes.value_or(0));
  }
  if (const Rate least = port.member.health.speed.value_or(Rate{fastest}); port.speed != Rate{}) {
    outcomes.push_back(
        fails_if(port.speed.kilobits_per_second < least.kilobits_per_second, HealthCheck::kSpeed,
                 fmt::format("speed {}, should be {}", to_string(port.speed), to_string(least))));
  }
  if (port.pcie_lanes) {
    outcomes.push_back(
        fails_if(*port.pcie_lanes < widest, HealthCheck::kPcie,
                 fmt::format("PCIe x{}, its group has x{}", *port.pcie_lanes, widest)));
  }
  return outcomes;
}

Health HealthMonitor::judge(const std::vector<HealthFinding>& more) const {
  Health health = lacking_;
  for (const auto& [id, port] : ports_) {
    PortHealth& shown = health.ports.emplace_back(identity_of(port.member.nic, port.member.group));
    for (HealthFinding& outcome : judge_port(port)) {
      outcome.nic = shown.name;
      if (!port.member.health.ignore.contains(outcome.check)) {
        shown.checked.insert(outcome.check);
        if (outcome.level != HealthLevel::kOk) {
          health.add(outcome);
        }
      }
    }
    const Tally total = memory_.at(id).window.total();
    shown.window_seconds = std::round(total.seconds());
    for (const auto& [count, value] : total.counts) {
      // Fine enough for one event in an hour.
      shown.rates[std::string(name_of(count))] =
          std::round(static_cast<double>(value) / total.seconds() * 1e4) / 1e4;
    }
  }
  std::vector<HealthFinding> others = more;
  for (const auto& [id, finding] : settings_) {
    if (!follows(id)) {
      others.push_back(finding);
    }
  }
  for (const HealthFinding& finding : others) {
    if (!ignored_.contains(finding.check)) {
      health.add(finding);
    }
  }
  return health;
}

}  // namespace rdma_qos
