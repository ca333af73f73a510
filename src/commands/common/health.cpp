#include "rdma_qos/commands/common/health.hpp"

#include <unistd.h>

#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/health/files.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {

Result<Health, HealthFinding> daemons_health() {
  HealthFinding lack{HealthCheck::kDaemon, HealthLevel::kWarn, Fault::kNode,
                     "the daemon is not running"};
  if (!DaemonLock::is_taken(kRunDirectory).value_or(DaemonLock::seems_taken(kRunDirectory))) {
    return lack;
  }
  const std::optional<HealthStatus> status = load_health_status(kRunDirectory);
  if (status && Clock::now() < status->fresh_until) {
    return status->health;
  }
  lack.reason = "the daemon has no recent verdict";
  return lack;
}

Result<SampledHost> sample_host(Reconciler& reconciler, const Profile& profile, PassOptions pass,
                                const std::vector<HealthFinding>& more) {
  // Some drivers renew their counters only once a second.
  constexpr Duration kSampleTime = std::chrono::seconds(2);
  Kernel& kernel = reconciler.kernel();
  const Time end = kernel.now() + kSampleTime;
  const Result<Assignment> assignment = reconciler.scan(profile);
  if (!assignment) {
    return assignment.error();
  }
  HealthMonitor monitor(reconciler);
  monitor.forget_counters();
  monitor.note_scan(profile, *assignment);
  // A port's first reading follows its settings, which say what priorities to count.
  const auto sample = [&](const Member& member) {
    if (monitor.follows(member.nic.id)) {
      monitor.look_at_link(member.nic.id);
      monitor.note_counters(member.nic.id, read_port_counters(kernel, member.nic));
    }
  };
  pass.on_visit = [&](NicReport report) {
    const auto member = std::ranges::find(assignment->members, report.name,
                                          [](const Member& each) { return each.nic.name(); });
    const bool is_host = report.name.empty();
    if (is_host || member != assignment->members.end()) {
      // What only root can read is no news to anyone else.
      std::erase_if(report.settings.rows, [](const Row& row) {
        return row.status() == Status::kUnreadable && ::geteuid() != 0;
      });
      monitor.note_settings(is_host ? assignment->host : *member, report);
      sample(is_host ? assignment->host : *member);
    }
  };
  const Result<Report> report = run_pass(reconciler, profile, pass);
  if (!report) {
    return report.error();
  }
  kernel.sleep(std::max(end - kernel.now(), kSampleTime / 4));
  std::ranges::for_each(assignment->members, sample);
  return SampledHost{monitor.judge(more), *report};
}

}  // namespace rdma_qos
