#include "commands/watch/sampler.hpp"

#include <linux/netlink.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/drivers/common/reading.hpp"
#include "rdma_qos/host/selection.hpp"
#include "rdma_qos/host/topology.hpp"

namespace rdma_qos {
namespace {

std::optional<Priority> lossless_priority_of(const Targets& targets) {
  if (targets.rdma) {
    return targets.rdma->priority;
  }
  const std::vector<Priority> paused = targets.pfc.value_or(PrioritySet()).members();
  return paused.size() == 1 ? std::optional(paused.front()) : std::nullopt;
}

/// A VF is shown only when it is named: its traffic is in its port's counters.
std::set<std::string> ids_matching(const Selector& selector, const Topology& topology,
                                   const Assignment& assignment) {
  std::set<std::string> matched;
  for (const std::size_t position : NicIndex(topology).matches(selector)) {
    matched.insert(topology.nics[position].id);
  }
  std::set<std::string> ids;
  for (const Member& member : assignment.members) {
    if (matched.contains(member.nic.id) && (selector.is_exact() || !member.nic.is_vf())) {
      ids.insert(member.nic.id);
    }
  }
  return ids;
}

}  // namespace

Sampler::Sampler(const Profile& profile, std::vector<Selector> selectors)
    : profile_(profile),
      selectors_(std::move(selectors)),
      route_(value_or_throw(NetlinkSocket::open(NETLINK_ROUTE))) {}

Result<std::vector<std::string>> Sampler::scan() {
  const Result<Inventory> inventory = scanner_.scan(route_);
  if (!inventory) {
    return inventory.error();
  }
  const Topology topology = build_topology(*inventory);
  const Assignment assignment = assign(topology, profile_);
  std::set<std::string> chosen;
  std::vector<std::string> unmatched;
  for (const Selector& selector : selectors_) {
    std::set<std::string> ids = ids_matching(selector, topology, assignment);
    if (ids.empty()) {
      unmatched.push_back(to_string(selector));
    }
    chosen.merge(ids);
  }
  for (auto& [id, port] : ports_) {
    port.is_present = false;
  }
  for (const Member& member : assignment.members) {
    const Nic& nic = member.nic;
    if (ports_.contains(nic.id) || (selectors_.empty() ? !nic.is_vf() : chosen.contains(nic.id))) {
      Followed& port = ports_[nic.id];
      port.was_replaced = !has_same_counters(port.member.nic, nic);
      port.member = member;
      port.is_present = true;
    }
  }
  absent_ = selectors_.empty() ? assignment.absent : std::vector<NicReport>();
  return unmatched;
}

Result<> Sampler::start() {
  const Result<std::vector<std::string>> unmatched = scan();
  if (!unmatched) {
    return unmatched.error();
  }
  if (!unmatched->empty()) {
    return Error{ENODEV, "there is no RoCE port " + join(*unmatched, " or ") +
                             "; rdma-qosd --query lists those there are"};
  }
  for (auto& [id, port] : ports_) {
    measure(port);
  }
  return {};
}

PortRates Sampler::measure(Followed& port) {
  using State = PortRates::State;
  const Nic& nic = port.member.nic;
  PortRates row{.name = nic.name(),
                .group = port.member.group,
                .rdma_device = nic.rdma ? nic.rdma->device : "",
                .priority = lossless_priority_of(port.member.targets)};
  const std::optional<Reading> before = std::exchange(port.last, std::nullopt);
  if (!port.is_present) {
    row.state = State::kGone;
    return row;
  }
  // The time is taken afterwards, because a read may first wait long for the kernel's lock.
  const PortCounters counters = read_port_counters(route_, nic);
  const Time now = Clock::now();
  port.last = Reading{now, counters};
  const bool was_replaced = std::exchange(port.was_replaced, false);
  if (!before) {
    row.state = State::kNew;
    return row;
  }
  const std::optional<Rates> rates =
      rates_between(before->counters, counters, now - before->time, row.priority);
  if (was_replaced || !rates) {
    row.state = State::kReset;
    return row;
  }
  row.rates = *rates;
  if (nic.link) {
    const Result<LinkState> link = get_link(route_, nic.link->index);
    row.state = !link ? State::kGone : link->has_carrier ? State::kUp : State::kDown;
  }
  return row;
}

WatchSample Sampler::sample() {
  // A scan fails while devices are being renamed. The last one will do until the next.
  static_cast<void>(scan());
  WatchSample sample{.time = std::chrono::system_clock::now()};
  for (auto& [id, port] : ports_) {
    sample.ports.push_back(measure(port));
  }
  for (const NicReport& absent : absent_) {
    const bool has_row = std::ranges::any_of(ports_, [&](const auto& entry) {
      const Nic& nic = entry.second.member.nic;
      return std::set{nic.name(), nic.function.pci, nic.rdma ? nic.rdma->device : ""}.contains(
          absent.name);
    });
    if (absent.counts && absent.status() == Status::kMissing && !has_row) {
      sample.ports.push_back(
          {.name = absent.name, .group = absent.group, .state = PortRates::State::kMissing});
    }
  }
  return sample;
}

}  // namespace rdma_qos
