#include "commands/watch/sampler.hpp"

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/health.hpp"
#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/host/selection.hpp"
#include "rdma_qos/host/topology.hpp"

namespace rdma_qos {
namespace {

std::optional<Priority> lossless_priority_of(const Desired& desired) {
  if (desired.rdma) {
    return desired.rdma->priority;
  }
  const std::vector<Priority> paused = desired.pfc().value_or(PrioritySet()).members();
  return paused.size() == 1 ? std::optional(paused.front()) : std::nullopt;
}

/// A VF is shown only when it is named: its traffic is in its port's counters.
std::set<std::string> ports_matching(const Selector& selector, const Topology& topology,
                                     const Assignment& assignment) {
  const std::set<std::string> matched = ids_matching(selector, topology, assignment);
  std::set<std::string> ids;
  for (const Member& member : assignment.members) {
    if (matched.contains(member.nic.id) && (selector.is_exact() || !member.nic.is_vf())) {
      ids.insert(member.nic.id);
    }
  }
  return ids;
}

}  // namespace

Result<std::vector<std::string>> Sampler::scan() {
  const Result<HostSnapshot> host = scan_host(kernel_, profile_);
  if (!host) {
    return host.error();
  }
  monitor_.note_scan(profile_, *host);
  std::set<std::string> chosen;
  std::vector<std::string> unmatched;
  for (const Selector& selector : selectors_) {
    std::set<std::string> ids = ports_matching(selector, host->topology, host->assignment);
    if (ids.empty()) {
      unmatched.push_back(to_string(selector));
    }
    chosen.merge(ids);
  }
  for (auto& [id, port] : ports_) {
    port.is_present = false;
  }
  for (const Member& member : host->assignment.members) {
    const Nic& nic = member.nic;
    if (ports_.contains(nic.id) || (selectors_.empty() ? !nic.is_vf() : chosen.contains(nic.id))) {
      Followed& port = ports_[nic.id];
      port.was_replaced = !has_same_counters(port.member.nic, nic);
      port.member = member;
      port.is_present = true;
    }
  }
  absent_ = selectors_.empty() ? host->assignment.absent : std::vector<NicReport>();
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
                .priority = lossless_priority_of(port.member.desired)};
  const std::optional<CounterReading> before = std::exchange(port.last, std::nullopt);
  if (!port.is_present) {
    row.state = State::kGone;
    return row;
  }
  // The time is taken afterwards, because a read may first wait long for the kernel's lock.
  const PortCounters counters = read_port_counters(kernel_, nic);
  const Time now = Clock::now();
  port.last = {now, counters};
  if (monitor_.follows(nic.id)) {
    monitor_.look_at_link(nic.id);
    monitor_.note_counters(nic.id, counters);
  }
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
    const Result<LinkState> link = kernel_.link(nic.link->index);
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
  Health health = monitor_.judge();
  // Only the daemon reads the settings.
  for (const HealthFinding& finding : daemons_health().value_or({}).findings) {
    if (finding.check == HealthCheck::kSettings) {
      health.add(finding);
    }
  }
  for (PortRates& port : sample.ports) {
    std::ranges::copy_if(health.findings, std::back_inserter(port.findings),
                         [&](const HealthFinding& finding) { return finding.nic == port.name; });
  }
  return sample;
}

}  // namespace rdma_qos
