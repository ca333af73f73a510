#include "daemon/health_keeper.hpp"

#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/output/health.hpp"

namespace rdma_qos {

HealthKeeper::HealthKeeper(Reconciler& reconciler) : reconciler_(reconciler) {
  // The last daemon's findings are not logged twice, but its verdict is not this one's.
  if (const std::optional<HealthStatus> last = load_health_status(reconciler.state().path())) {
    health_ = last->health;
    rdma_qos::publish(HealthStatus{health_}, reconciler.state().path());
  }
}

void HealthKeeper::note_scan(const Profile& profile, const Assignment& assignment,
                             bool starts_pass) {
  monitor_.note_scan(profile, assignment);
  check_interval_ = profile.check_interval.value_or(kDefaultCheckInterval);
  std::erase_if(visited_, [&](const auto& entry) {
    return entry.first != kHostId && !monitor_.follows(entry.first);
  });
  visited_.try_emplace(kHostId);
  for (const Member& member : assignment.members) {
    if (monitor_.follows(member.nic.id) &&
        (visited_.try_emplace(member.nic.id).second || starts_pass)) {
      uncounted_.insert(member.nic.id);
    }
  }
  has_news_ = true;
}

void HealthKeeper::note_visit(Device& device, const ReconcileResult& visit) {
  const Nic& nic = device.member.nic;
  const bool was_judged = monitor_.judges(nic.id);
  monitor_.note_settings(device.member, visit.report);
  if (const auto last = visited_.find(nic.id);
      last != visited_.end() && (!visit.is_locked || !last->second)) {
    last->second = reconciler_.kernel().now();
  }
  if (monitor_.follows(nic.id)) {
    monitor_.look_at_link(nic.id);
    if (device.member.is_managed() && !visit.stale && !visit.is_locked &&
        uncounted_.erase(nic.id) != 0) {
      device.counters = read_port_counters(reconciler_.kernel(), nic);
      monitor_.note_counters(nic.id, device.counters);
    }
  }
  // A VF that was right and still is changes no verdict, and there can be hundreds.
  has_news_ = has_news_ || was_judged || monitor_.judges(nic.id) || nic.id == kHostId;
}

Time HealthKeeper::publish(const std::vector<HealthFinding>& own, bool is_idle) {
  constexpr Duration kTimeForAPass = std::chrono::seconds(10);
  const Time now = reconciler_.kernel().now();
  has_news_ = std::exchange(own_, own) != own || has_news_ || next_look_ <= now;
  next_look_ = monitor_.look_at_bounced_links();
  has_verdict_ =
      has_verdict_ || (!visited_.empty() && std::ranges::all_of(visited_, [](const auto& entry) {
        return entry.second.has_value();
      }));
  bool is_urgent = false;
  if (has_verdict_ && std::exchange(has_news_, false)) {
    const Health before = std::exchange(health_, monitor_.judge(own));
    const std::vector<LogEntry> entries = health_entries(before, health_);
    std::ranges::for_each(entries, log_entry);
    is_urgent = !entries.empty() || fresh_until_ - now < kTimeForAPass;
    is_unsaved_ = true;
  }
  if (is_unsaved_ && (is_idle || is_urgent)) {
    Time oldest = now;
    for (const auto& [id, time] : visited_) {
      oldest = std::min(oldest, time.value_or(now));
    }
    fresh_until_ = oldest + 2 * check_interval_ + kTimeForAPass;
    const std::string& directory = reconciler_.state().path();
    rdma_qos::publish({health_, fresh_until_}, directory);
    save_health_memory(monitor_.memory(), directory);
    is_unsaved_ = false;
  }
  return next_look_;
}

}  // namespace rdma_qos
