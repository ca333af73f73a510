#include "daemon/metrics_keeper.hpp"

#include <utility>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

bool is_in_group(const Device& device) {
  return device.member.condition.status != Status::kUnmanaged;
}

PortMetrics metrics_of(const Device& device) {
  const Member& member = device.member;
  return {.report = device.report.value_or(NicReport{}),
          .rdma_priority =
              member.desired.rdma ? std::optional(member.desired.rdma->priority) : std::nullopt,
          .rdma_port = member.nic.rdma ? member.nic.rdma->port : 1,
          .counters = member.is_managed() ? device.counters : PortCounters{},
          .contested_settings = device.contested_settings};
}

}  // namespace

void MetricsKeeper::note_profile(const Profile& profile) {
  file_.move_to(profile.metrics_file);
  general_ = {.profile_hash = file_.is_wanted() ? hash_of(profile_as_short_yaml(profile)) : "",
              .observing = profile.mode == Mode::kObserve,
              .check_interval = profile.check_interval.value_or(kDefaultCheckInterval)};
  for (const Group& group : profile.groups) {
    general_.complete_groups[group.name] = true;
  }
  unvisited_.clear();
  is_in_pass_ = false;
  has_made_pass_ = false;
}

void MetricsKeeper::note_rejected_profile() {
  general_.profile_was_rejected = true;
  has_news_ = true;
}

void MetricsKeeper::note_scan(bool starts_pass) {
  if (!file_.is_wanted()) {
    return;
  }
  // With slow firmware a pass can outlast check_interval. It must still be allowed to end.
  const bool is_new_pass = starts_pass && !std::exchange(is_in_pass_, true);
  for (const auto& [id, device] : table_.devices()) {
    if (is_new_pass) {
      unvisited_.insert(id);
    }
  }
  std::erase_if(unvisited_, [&](const std::string& id) { return !table_.devices().contains(id); });
  note_progress();
}

void MetricsKeeper::note_visit(const Device& device, const ReconcileResult& visit) {
  if (!file_.is_wanted()) {
    return;
  }
  const Nic& nic = device.member.nic;
  WriteTally& tally = tallies_[owner_of(nic)];
  tally.changes += visit.report.settings.changes.size();
  tally.repairs += visit.repairs;
  tally.failures += visit.failed_writes;
  unvisited_.erase(nic.id);
  note_progress();
}

std::string MetricsKeeper::owner_of(const Nic& nic) const {
  const auto parent = table_.devices().find(nic.parent_id);
  const bool has_port = parent != table_.devices().end() && is_in_group(parent->second);
  return !nic.is_vf() ? nic.id : has_port ? nic.parent_id : kHostId;
}

void MetricsKeeper::note_progress() {
  has_news_ = true;
  if (is_in_pass_ && unvisited_.empty()) {
    is_in_pass_ = false;
    has_made_pass_ = true;
    pass_just_ended_ = true;
    general_.last_pass = std::chrono::system_clock::now();
  }
}

void MetricsKeeper::publish(bool is_idle) {
  has_news_ = std::exchange(written_findings_, health_.findings) != health_.findings || has_news_;
  if (has_made_pass_ && has_news_ && (is_idle || pass_just_ended_)) {
    has_news_ = false;
    pass_just_ended_ = false;
    file_.write(metrics_text(gather()));
  }
}

Metrics MetricsKeeper::gather() const {
  Metrics metrics = general_;
  Report whole = table_.lacking();
  std::map<std::string, PortMetrics> ports;
  for (const auto& [id, device] : table_.devices()) {
    if (is_in_group(device)) {
      // What has just arrived has not been read, so it cannot be said to be in sync.
      whole.nics.push_back(
          {.condition = {device.report ? device.report->status() : Status::kUnreadable}});
    }
    if (is_in_group(device) && device.report && !device.member.nic.is_vf()) {
      ports[id] = metrics_of(device);
    }
  }
  for (const auto& [id, device] : table_.devices()) {
    const auto port = ports.find(owner_of(device.member.nic));
    if (device.member.nic.is_vf() && is_in_group(device) && device.report && port != ports.end()) {
      ++port->second.vfs;
      port->second.vfs_in_sync += device.report->status() == Status::kOk ? 1 : 0;
      port->second.vfs_held += device.report->is_held() ? 1 : 0;
      port->second.contested_settings += device.contested_settings;
    }
  }
  for (auto& [id, port] : ports) {
    if (const auto tally = tallies_.find(id); tally != tallies_.end()) {
      port.writes = tally->second;
    }
    (id == kHostId ? metrics.host : metrics.ports.emplace_back()) = std::move(port);
  }
  for (const NicReport& absent : table_.lacking().nics) {
    if (absent.counts && absent.status() != Status::kUnmanaged) {
      metrics.ports.push_back({.report = absent});
    }
  }
  for (const GroupProblem& problem : table_.lacking().groups) {
    metrics.complete_groups[problem.group] = false;
  }
  metrics.health = health_;
  metrics.verdict = verdict_of(whole);
  return metrics;
}

}  // namespace rdma_qos
