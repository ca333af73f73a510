#include "daemon/metrics_keeper.hpp"

namespace rdma_qos {
namespace {

unsigned contested_settings_of(const NicReport& report) {
  return static_cast<unsigned>(
      std::ranges::count(report.settings.rows, Status::kContested, &Row::status));
}

PortMetrics metrics_of(const Device& device, const NicReport& report) {
  const Member& member = *device.member;
  return {.report = report,
          .rdma_priority =
              member.desired.rdma ? std::optional(member.desired.rdma->priority) : std::nullopt,
          .rdma_port = member.nic.rdma ? member.nic.rdma->port : 1,
          .counters = member.is_managed() ? device.counters : PortCounters{},
          .contested_settings = contested_settings_of(report)};
}

}  // namespace

void MetricsKeeper::note_profile(const std::string& digest, unsigned pass) {
  const Profile& profile = engine_.profile();
  file_.move_to(profile.metrics_file);
  general_ = {.profile_hash = digest,
              .observing = profile.mode == Mode::kObserve,
              .check_interval = profile.check_interval.value_or(kDefaultCheckInterval)};
  for (const Group& group : profile.groups) {
    general_.complete_groups[group.name] = true;
  }
  first_pass_ = pass;
}

void MetricsKeeper::note_visit(const Device& device, const VisitResult& visit) {
  if (!file_.is_wanted()) {
    return;
  }
  const Nic& nic = device.member->nic;
  WriteTally& tally = tallies_[owner_of(nic)];
  tally.changes += visit.report.settings.changes.size();
  tally.repairs += visit.repairs;
  tally.failures += visit.failed_writes;
  has_news_ = true;
}

std::string MetricsKeeper::owner_of(const Nic& nic) const {
  const auto parent = engine_.devices().find(nic.parent_id);
  const bool has_port = parent != engine_.devices().end() && parent->second.member->is_in_group();
  return !nic.is_vf() ? nic.id : has_port ? nic.parent_id : kHostId;
}

void MetricsKeeper::publish(bool profile_was_rejected) {
  if (!file_.is_wanted()) {
    return;
  }
  has_news_ = has_news_ || general_.profile_was_rejected != profile_was_rejected;
  general_.profile_was_rejected = profile_was_rejected;
  // With slow firmware the engine may never be idle, and a pass can outlast check_interval.
  const unsigned pass = engine_.settled_pass();
  const bool pass_has_ended = pass > written_pass_ && pass >= first_pass_;
  if (pass_has_ended) {
    written_pass_ = pass;
    general_.last_pass = std::chrono::system_clock::now();
  }
  if (pass_has_ended || ((has_news_ || written_findings_ != health_.findings) &&
                         written_pass_ >= first_pass_ && engine_.is_idle())) {
    has_news_ = false;
    written_findings_ = health_.findings;
    file_.write(metrics_text(gather()));
  }
}

Metrics MetricsKeeper::gather() const {
  Metrics metrics = general_;
  const Assignment& assignment = engine_.host()->assignment;
  Report whole{.nics = assignment.absent, .groups = assignment.problems};
  std::map<std::string, PortMetrics> ports;
  for (const auto& [id, device] : engine_.devices()) {
    if (!device.member->is_in_group()) {
      continue;
    }
    // What has just arrived has not been read, so it cannot be said to be in sync.
    whole.nics.push_back(
        {.condition = {device.report ? device.report->status() : Status::kUnreadable}});
    if (device.report && !device.member->nic.is_vf()) {
      ports[id] = metrics_of(device, *device.report);
    }
  }
  for (const auto& [id, device] : engine_.devices()) {
    const auto port = ports.find(owner_of(device.member->nic));
    if (device.member->nic.is_vf() && device.member->is_in_group() && device.report &&
        port != ports.end()) {
      ++port->second.vfs;
      port->second.vfs_in_sync += device.report->status() == Status::kOk ? 1 : 0;
      port->second.vfs_held += device.report->is_held() ? 1 : 0;
      port->second.contested_settings += contested_settings_of(*device.report);
    }
  }
  for (auto& [id, port] : ports) {
    if (const auto tally = tallies_.find(id); tally != tallies_.end()) {
      port.writes = tally->second;
    }
    (id == kHostId ? metrics.host : metrics.ports.emplace_back()) = std::move(port);
  }
  for (const NicReport& absent : assignment.absent) {
    if (absent.counts && absent.status() != Status::kUnmanaged) {
      metrics.ports.push_back({.report = absent});
    }
  }
  for (const GroupProblem& problem : assignment.problems) {
    metrics.complete_groups[problem.group] = false;
  }
  metrics.health = health_;
  metrics.verdict = verdict_of(whole);
  return metrics;
}

}  // namespace rdma_qos
