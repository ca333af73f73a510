#include "rdma_qos/health/monitor.hpp"

#include <cmath>

#include "health/checks.hpp"
#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/health/files.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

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

}  // namespace

PortHealth identity_of(const Nic& nic, const std::string& group) {
  const Nic outline = outline_of(nic);
  PortHealth port{nic.name(), group, nic.function.pci, outline.rdma.value().device,
                  outline.link.value().altnames};
  append(port.selectors,
         {port.name, group, port.pci, port.rdma_device, "driver:" + nic.function.driver, "all"});
  std::erase(port.selectors, "");
  return port;
}

HealthMonitor::HealthMonitor(Kernel& kernel, const StateDirectory& state)
    : kernel_(kernel), state_(state), memory_(load_health_memory(state.path())) {
  for (auto& [id, memory] : memory_) {
    memory.window.advance(kernel_.now(), std::nullopt);
  }
}

void HealthMonitor::start_afresh() {
  is_patient_ = false;
  for (auto& [id, memory] : memory_) {
    memory.window = {};
  }
}

void HealthMonitor::note_scan(const Profile& profile, const HostSnapshot& host) {
  const Assignment& assignment = host.assignment;
  std::map<std::string, Port> before = std::exchange(ports_, {});
  std::map<std::string, Vf> vfs_before = std::exchange(vfs_, {});
  std::set<std::string> present{kHostId};
  is_observing_ = profile.mode == Mode::kObserve;
  for (const Member& member : assignment.members) {
    const Nic& nic = member.nic;
    if (!member.is_in_group()) {
      continue;
    }
    present.insert(nic.id);
    if (only_inherits(member, assignment)) {
      vfs_[nic.id] = {nic.parent_id, vfs_before[nic.id].sample};
      continue;
    }
    const auto known = before.find(nic.id);
    const bool is_same = known != before.end() && has_same_counters(known->second.member.nic, nic);
    Port& port = ports_[nic.id] = is_same ? std::move(known->second) : Port{};
    if (!is_same) {
      port.flow_control = {member.desired.pfc().value_or(PrioritySet())};
      port.subsystem = kernel_.read_file(nic.function.path + "/subsystem_vendor").value_or("") +
                       kernel_.read_file(nic.function.path + "/subsystem_device").value_or("");
    }
    port.vfs =
        static_cast<std::size_t>(std::ranges::count(host.topology.nics, nic.id, &Nic::parent_id));
    port.member = member;
    // In a pod it has no name here, and keeps the one that it had.
    if (nic.link || memory_[nic.id].nic.function.pci.empty()) {
      memory_[nic.id].nic = outline_of(nic);
    }
    // VFs come and go with their pods, so one that vanishes is not reported.
    memory_[nic.id].nic.id = nic.is_vf() ? "" : nic.id;
  }
  std::erase_if(settings_, [&](const auto& entry) { return !present.contains(entry.first); });
  ignored_.clear();
  for (const HealthCheck check : all_up_to<HealthCheck::kDaemon>()) {
    if (!profile.groups.empty() && std::ranges::all_of(profile.groups, [&](const Group& group) {
          return group.ignores(check);
        })) {
      ignored_.insert(check);
    }
  }
  find_lacking(profile, host);
}

void HealthMonitor::note_settings(const Member& member, const NicReport& report) {
  const std::string& id = member.nic.id;
  const auto port = ports_.find(id);
  // A whole NIC is pending for a moment, while it is renamed or another process writes to it.
  const bool was_not_read = report.condition.status == Status::kPending;
  if (was_not_read && (port == ports_.end() || settings_.contains(id))) {
    return;
  }
  NicReport judged = report;
  if (is_in_pod(member.nic)) {
    std::erase_if(judged.settings.rows,
                  [](const Row& row) { return row.status() == Status::kPending; });
  }
  HealthFinding& finding = settings_[id] = judge_settings(member, judged, is_observing_);
  finding.nic = report.name;
  if (port == ports_.end()) {
    // The port's finding gives the cause of a pending VF, unless the VF alone is lossy.
    const bool only_waits = member.nic.is_vf() && report.status() == Status::kPending &&
                            report.settings.is_lossless != false;
    if (finding.level == HealthLevel::kOk || only_waits ||
        member.health.ignore.contains(HealthCheck::kSettings)) {
      settings_.erase(id);
    }
  } else if (const auto pfc = value_as<PrioritySet>(report.settings.actual(Setting::kPfc))) {
    const FlowControl read{*pfc,
                           value_as<GlobalPause>(report.settings.actual(Setting::kGlobalPause))
                               .value_or(GlobalPause{})
                               .is_on()};
    port->second.sample = read == port->second.flow_control ? port->second.sample : std::nullopt;
    port->second.flow_control = read;
  }
}

void HealthMonitor::look_at_link(const std::string& id) {
  Port& port = ports_.at(id);
  std::vector<const Nic*> group;
  for (const auto& [other_id, other] : ports_) {
    if (other.member.group == port.member.group) {
      group.push_back(&other.member.nic);
    }
  }
  port.link.look({kernel_, port.member, memory_.at(id).drops, group, port.vfs > 0, is_patient_},
                 state_.load(id, kernel_.now()).value_or({}));
}

Time HealthMonitor::look_at_due_links() {
  Time next = kNever;
  for (auto& [id, port] : ports_) {
    if (port.link.next_look() <= kernel_.now()) {
      look_at_link(id);
    }
    next = std::min(next, port.link.next_look());
  }
  return next;
}

void HealthMonitor::note_vf_counters(Vf& vf, const PortCounters& counters) {
  const Growth grown = growth({.rdma = {.loss = vf.sample}}, counters);
  vf.sample = counters.rdma.loss;
  if (const auto port = ports_.find(vf.parent_id); port != ports_.end() && !grown.saw_reset) {
    for (const auto& [count, value] : counts_of(grown.counters, {}, std::nullopt)) {
      port->second.of_vfs[count] += value;
    }
  }
}

bool HealthMonitor::has_hidden_vfs(const Port& port) const {
  const std::string& id = port.member.nic.id;
  const auto all =
      std::ranges::count_if(kernel_.list_directory(port.member.nic.function.path),
                            [](const std::string& name) { return name.starts_with("virtfn"); });
  return all > std::ranges::count_if(vfs_, [&](const auto& vf) {
                 return vf.second.parent_id == id && vf.second.sample.out_of_sequence;
               }) + std::ranges::count(ports_, id, [](const auto& other) {
                 return other.second.member.nic.parent_id;
               });
}

void HealthMonitor::note_counters(const std::string& id, const PortCounters& counters) {
  if (!follows(id)) {
    if (vfs_.contains(id)) {
      note_vf_counters(vfs_.at(id), counters);
    }
    return;
  }
  Port& port = ports_.at(id);
  PortMemory& memory = memory_.at(id);
  const Member& member = port.member;
  const Time now = kernel_.now();
  if (port.sample && now - port.sample->time < kShortestTally) {
    return;
  }
  const std::optional<TrafficMarking>& rdma = member.desired.rdma;
  const Growth grown = growth(port.sample ? port.sample->counters : counters, counters);
  std::optional<Tally> tally;
  if (port.sample && !port.link.is_disturbed(port.sample->time) && !grown.saw_reset) {
    tally = {now, now - port.sample->time,
             counts_of(grown.counters, port.flow_control,
                       rdma ? std::optional(rdma->priority) : std::nullopt)};
    tally->add({now, {}, port.of_vfs});
  }
  port.of_vfs.clear();
  port.sample = {now, counters};
  if (port.link.note_wire_drops(grown.counters.ethernet.wire_drops, memory.drops, now)) {
    look_at_link(id);
  }
  memory.window.advance(now, tally);
  memory.traffic = judge_traffic(
      memory.window, {member, port.flow_control.is_on(), has_hidden_vfs(port), port.link.speed()},
      memory.traffic);
  port.pcie = read_pcie_path(kernel_, member.nic.function.path, is_guest_);
  if (member.nic.link && port.driver.driver.empty()) {
    port.driver = kernel_.driver_info(*member.nic.link).value_or({});
  }
}

std::vector<HealthFinding> HealthMonitor::judge_port(const Port& port) const {
  const std::string& id = port.member.nic.id;
  std::vector<HealthFinding> outcomes =
      transformed(memory_.at(id).traffic, [](const auto& entry) { return entry.second; });
  if (settings_.contains(id)) {
    outcomes.push_back(settings_.at(id));
  }
  append(outcomes, port.link.outcomes());
  const auto model_of = [](const Port& each) {
    const Function& function = each.member.nic.function;
    return std::tie(each.member.group, function.driver, function.pci_device_id, each.subsystem);
  };
  Rate fastest;
  std::vector<PcieLink> peers;
  for (const auto& [other_id, other] : ports_) {
    if (model_of(other) == model_of(port)) {
      fastest = {std::max(fastest.kilobits_per_second, other.link.speed().kilobits_per_second)};
      peers.push_back(other.pcie.empty() ? PcieLink{} : other.pcie.front().trained);
    }
  }
  const Rate speed = port.link.speed();
  if (const Rate least = port.member.health.speed.value_or(fastest); speed != Rate{}) {
    outcomes.push_back(
        fails_if(speed.kilobits_per_second < least.kilobits_per_second, HealthCheck::kSpeed,
                 fmt::format("speed {}, should be {}", to_string(speed), to_string(least))));
  }
  if (const std::optional<HealthFinding> pcie = judge_pcie(port.pcie, peers, speed)) {
    outcomes.push_back(*pcie);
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
    shown.driver_version = port.driver.version;
    shown.firmware_version = port.driver.firmware;
    shown.mtu = port.link.state().value_or(LinkState{}).mtu;
    shown.speed = port.link.speed();
    for (const auto& [vf, finding] : settings_) {
      if (vfs_.contains(vf) && vfs_.at(vf).parent_id == id) {
        shown.selectors.push_back(finding.nic);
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
