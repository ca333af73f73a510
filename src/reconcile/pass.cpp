#include <cerrno>

#include "rdma_qos/reconcile/bounce.hpp"
#include "rdma_qos/reconcile/engine.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {
namespace {

void suggest_remedy_for_drift(SettingsReport& findings, const Report& report) {
  for (Row& row : findings.rows) {
    if (row.status() != Status::kDrift || !row.condition.remedy.empty()) {
      continue;
    }
    if (report.restoring) {
      row.condition = {Status::kDrift, "it is not as it was", "rdma-qosd --restore"};
    } else if (report.observing) {
      row.condition.remedy = "the profile's mode is observe; enforce repairs it";
    } else if (report.daemon_running.value_or(false)) {
      row.condition.remedy =
          "the daemon repairs it at its next check; after editing the profile, systemctl reload "
          "rdma-qosd";
    } else {
      row.condition.remedy = "systemctl enable --now rdma-qosd, or rdma-qosd --once";
    }
  }
}

/// Whoever waits for the ports is about to use them.
Report report_with_dropped_links(Engine& engine, Kernel& kernel) {
  Report report = engine.report();
  for (const auto& [id, device] : engine.devices()) {
    const Nic& nic = device.member->nic;
    const auto shown = std::ranges::find(report.nics, nic.name(), &NicReport::name);
    if (!nic.is_vf() && device.member->is_managed() && shown != report.nics.end() &&
        is_still_dropped(engine.state().load(id).value_or({}), nic, kernel)) {
      shown->condition = {Status::kPending, "its link is not back from our bounce",
                          "check the cable and the switch's port", Cause::kBounced};
    }
  }
  return report;
}

}  // namespace

Result<Report> run_pass(Kernel& kernel, const Profile& profile, EngineOptions options) {
  const Time deadline = options.deadline;
  const bool until_in_sync = options.until_in_sync;
  const auto is_over = options.is_over;
  Engine engine(kernel, profile, std::move(options));
  const unsigned pass = engine.start_pass(Trigger::kOnce);
  while (true) {
    const Time next = engine.step();
    const Time now = kernel.now();
    const bool is_lost = !engine.scan_error().empty();
    const bool is_settled = engine.settled_pass() >= pass && engine.is_idle();
    if ((now >= deadline && (engine.is_idle() || next > now)) ||
        (until_in_sync
             ? !is_lost && is_settled && is_over(engine, report_with_dropped_links(engine, kernel))
             : is_settled || (is_lost && next > now))) {
      break;
    }
    kernel.sleep(std::min(next, deadline) - now);
  }
  engine.state().flush();
  if (const std::string error = engine.state().error(); !error.empty()) {
    log_message(Severity::kError, error);
  }
  if (engine.host() == nullptr) {
    return Error{EIO,
                 engine.scan_error().empty() ? "the devices kept changing" : engine.scan_error()};
  }
  Report report = until_in_sync ? report_with_dropped_links(engine, kernel) : engine.report();
  if (!engine.scan_error().empty()) {
    report.nics.push_back(
        {.name = "devices", .condition = {Status::kUnreadable, engine.scan_error(), "try again"}});
  }
  report.daemon_running = DaemonLock::is_taken(engine.state().path());
  suggest_remedy_for_drift(report.host, report);
  for (NicReport& nic : report.nics) {
    suggest_remedy_for_drift(nic.settings, report);
  }
  return report;
}

}  // namespace rdma_qos
