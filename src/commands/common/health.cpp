#include "rdma_qos/commands/common/health.hpp"

#include <unistd.h>

#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/health/files.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {

Result<Health, HealthFinding> daemons_health() {
  HealthFinding lack{HealthCheck::kDaemon, HealthLevel::kWarn, Fault::kNode,
                     "the daemon is not running"};
  if (!DaemonLock::seems_taken(kRunDirectory)) {
    return lack;
  }
  const std::optional<HealthStatus> status = load_health_status(kRunDirectory);
  if (status && Clock::now() < status->fresh_until) {
    return status->health;
  }
  lack.reason = "the daemon has no recent verdict";
  return lack;
}

Result<SampledHost> sample_host(Kernel& kernel, const Profile& profile, EngineOptions pass,
                                const std::vector<HealthFinding>& more) {
  // Some drivers renew their counters only once a second.
  constexpr Duration kSampleTime = std::chrono::seconds(2);
  const Time end = kernel.now() + kSampleTime;
  const Result<HostSnapshot> host = scan_host(kernel, profile);
  if (!host) {
    return host.error();
  }
  const StateDirectory state(kRunDirectory);
  HealthMonitor monitor(kernel, state);
  monitor.start_afresh();
  monitor.note_scan(profile, *host);
  // A port's first reading follows its settings, which say what priorities to count.
  const auto sample = [&](const Member& member) {
    if (monitor.follows(member.nic.id)) {
      monitor.look_at_link(member.nic.id);
    }
    if (member.is_in_group() && !member.is_host()) {
      monitor.note_counters(member.nic.id, read_counters_of(member, host->assignment, kernel));
    }
  };
  pass.on_visit = [&](const Device& device, const VisitResult& visit, bool /*has_counters*/) {
    // Without root some settings cannot be read, which is no fault of the host.
    NicReport report = visit.report;
    std::erase_if(report.settings.rows, [](const Row& row) {
      return row.status() == Status::kUnreadable && ::geteuid() != 0;
    });
    monitor.note_settings(*device.member, report);
    sample(*device.member);
  };
  const Result<Report> report = run_pass(kernel, profile, pass);
  if (!report) {
    return report.error();
  }
  kernel.sleep(std::max(end - kernel.now(), kSampleTime / 4));
  // VFs come after their port, and have to be counted before it.
  std::for_each(host->assignment.members.rbegin(), host->assignment.members.rend(), sample);
  return SampledHost{monitor.judge(more), *report};
}

}  // namespace rdma_qos
