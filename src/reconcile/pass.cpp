#include <cerrno>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/reconcile/bounce.hpp"
#include "rdma_qos/reconcile/engine.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {
namespace {

/// Whoever has named ports is given no command that would change the others.
void suggest_remedies(SettingsReport& findings, const Report& report, const std::string& named) {
  for (Row& row : findings.rows) {
    std::string& remedy = row.condition.remedy;
    if (const std::size_t flag = remedy.find(" --now applies"); flag != std::string::npos) {
      remedy.insert(flag, named);
    }
    if (row.status() != Status::kDrift || !remedy.empty()) {
      continue;
    }
    if (report.restoring) {
      row.condition = {Status::kDrift, "it is not as it was", "rdma-qosd --restore" + named};
    } else if (report.observing) {
      remedy = "set mode: enforce in the profile; observe writes nothing";
    } else if (report.daemon_running.value_or(false)) {
      remedy =
          "the daemon repairs it at its next check; after editing the profile, systemctl reload "
          "rdma-qosd";
    } else {
      remedy = named.empty() ? "systemctl enable --now rdma-qosd, or rdma-qosd --once"
                             : "rdma-qosd --once" + named;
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
        is_still_dropped(engine.state().load(id, kernel.now()).value_or({}), nic, kernel)) {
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
  const std::string named = join(options.only, "", [](const Selector& selector) {
    return (selector.kind == Selector::Kind::kGlob ? " '" + selector.text + "'"
                                                   : " " + to_string(selector));
  });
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
  suggest_remedies(report.host, report, named);
  for (NicReport& nic : report.nics) {
    suggest_remedies(nic.settings, report, named);
  }
  return report;
}

}  // namespace rdma_qos
