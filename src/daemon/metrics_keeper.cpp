#include "daemon/metrics_keeper.hpp"

#include <linux/netlink.h>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/drivers/common/host_settings.hpp"
#include "rdma_qos/kernel/netlink_socket.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

/// FNV-1a of what the profile says, so that comments and layout make no difference.
std::string hash_of(const Profile& profile) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : profile_as_short_yaml(profile)) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  return fmt::format("{:016x}", hash);
}

void add_to(WriteTally& sum, const WriteTally& more) {
  sum.changes += more.changes;
  sum.repairs += more.repairs;
  sum.failures += more.failures;
}

/// A host can have a thousand VFs, so of each only the status is kept.
PortMetrics metrics_of(const Member& member, const NicReport& report) {
  PortMetrics port;
  port.report = member.nic.is_vf() ? NicReport{.condition = {report.status()}} : report;
  port.rdma_port = member.nic.rdma ? member.nic.rdma->port : 1;
  if (member.targets.rdma) {
    port.rdma_priority = member.targets.rdma->priority;
  }
  port.contested_settings = static_cast<unsigned>(
      std::ranges::count(report.settings.rows, Status::kContested, &Row::status));
  return port;
}

PortCounters fresh_counters_of(const Nic& nic) {
  Result<NetlinkSocket> route = NetlinkSocket::open(NETLINK_ROUTE);
  return route ? read_port_counters(*route, nic) : PortCounters{};
}

}  // namespace

void MetricsKeeper::note_profile(const Profile& profile) {
  file_.move_to(profile.metrics_file);
  general_ = {.profile_hash = file_.is_wanted() ? hash_of(profile) : "",
              .observing = profile.mode == Mode::kObserve,
              .check_interval = profile.check_interval.value_or(kDefaultCheckInterval)};
  for (const Group& group : profile.groups) {
    general_.complete_groups[group.name] = true;
  }
  devices_.clear();
  unvisited_.clear();
  is_in_pass_ = false;
  has_made_pass_ = false;
}

void MetricsKeeper::note_rejected_profile() {
  general_.profile_was_rejected = true;
  has_news_ = true;
}

void MetricsKeeper::note_scan(const Assignment& assignment, bool starts_pass) {
  if (!file_.is_wanted()) {
    return;
  }
  // With slow firmware a pass can outlast check_interval. It must still be allowed to end.
  const bool is_new_pass = starts_pass && !std::exchange(is_in_pass_, true);
  std::map<std::string, Device> before = std::exchange(devices_, {});
  const auto adopt = [&](const Member& member) {
    const Nic& nic = member.nic;
    Device& device = devices_[nic.id] = std::move(before[nic.id]);
    if (device.metrics && !has_same_counters(device.nic, nic)) {
      device.metrics->counters = {};
    }
    device.nic = nic;
    device.is_in_group = member.condition.status != Status::kUnmanaged;
    if (!device.is_in_group) {
      device.metrics.reset();
    }
    device.counters_are_due = device.counters_are_due || starts_pass;
    if (is_new_pass) {
      unvisited_.insert(nic.id);
    }
  };
  adopt(host_member());
  for (const Member& member : assignment.members) {
    adopt(member);
  }
  std::erase_if(unvisited_, [&](const std::string& id) { return !devices_.contains(id); });
  lacking_ = {.nics = assignment.absent, .groups = assignment.problems};
  has_news_ = true;
  finish_pass_if_done();
}

void MetricsKeeper::note_visit(const Member& member, const ReconcileResult& visit) {
  const Nic& nic = member.nic;
  const auto found = devices_.find(nic.id);
  if (found == devices_.end()) {
    return;
  }
  add_to(tallies_[owner_of(nic)],
         {visit.report.settings.changes.size(), visit.repairs, visit.failed_writes});
  Device& device = found->second;
  PortMetrics port = metrics_of(member, visit.report);
  if (member.is_managed() && !nic.is_vf()) {
    if (!visit.stale && std::exchange(device.counters_are_due, false)) {
      port.counters = fresh_counters_of(nic);
    } else if (device.metrics) {
      port.counters = device.metrics->counters;
    }
  }
  if (device.is_in_group) {
    device.metrics = std::move(port);
  }
  unvisited_.erase(nic.id);
  has_news_ = true;
  finish_pass_if_done();
}

std::string MetricsKeeper::owner_of(const Nic& nic) const {
  if (!nic.is_vf()) {
    return nic.id;
  }
  const auto parent = devices_.find(nic.parent_id);
  return parent != devices_.end() && parent->second.is_in_group ? nic.parent_id
                                                                : host_member().nic.id;
}

void MetricsKeeper::finish_pass_if_done() {
  if (is_in_pass_ && unvisited_.empty()) {
    is_in_pass_ = false;
    has_made_pass_ = true;
    pass_just_ended_ = true;
    general_.last_pass = std::chrono::system_clock::now();
  }
}

void MetricsKeeper::publish(bool is_idle) {
  if (has_made_pass_ && has_news_ && (is_idle || pass_just_ended_)) {
    has_news_ = false;
    pass_just_ended_ = false;
    file_.write(metrics_text(gather()));
  }
}

Metrics MetricsKeeper::gather() const {
  Metrics metrics = general_;
  Report whole = lacking_;
  std::map<std::string, PortMetrics> ports;
  for (const auto& [id, device] : devices_) {
    if (!device.is_in_group) {
      continue;
    }
    // What has just arrived has not been read, so it cannot be said to be in sync.
    whole.nics.push_back(
        {.condition = {device.metrics ? device.metrics->report.status() : Status::kUnreadable}});
    if (device.metrics && !device.nic.is_vf()) {
      ports[id] = *device.metrics;
    }
  }
  for (const auto& [id, device] : devices_) {
    if (device.nic.is_vf() && device.metrics && ports.contains(owner_of(device.nic))) {
      PortMetrics& port = ports[owner_of(device.nic)];
      ++port.vfs;
      port.vfs_in_sync += device.metrics->report.status() == Status::kOk ? 1 : 0;
      port.contested_settings += device.metrics->contested_settings;
    }
  }
  for (auto& [id, port] : ports) {
    if (const auto tally = tallies_.find(id); tally != tallies_.end()) {
      port.writes = tally->second;
    }
    (id == host_member().nic.id ? metrics.host : metrics.ports.emplace_back()) = std::move(port);
  }
  for (const NicReport& absent : lacking_.nics) {
    if (absent.counts && absent.status() != Status::kUnmanaged) {
      metrics.ports.push_back({.report = absent});
    }
  }
  for (const GroupProblem& problem : lacking_.groups) {
    metrics.complete_groups[problem.group] = false;
  }
  metrics.verdict = verdict_of(whole);
  return metrics;
}

}  // namespace rdma_qos
