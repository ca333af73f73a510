#include "daemon/daemon.hpp"

#include <systemd/sd-daemon.h>

#include <cerrno>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/output/report.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

namespace {

using namespace std::chrono_literals;

/// Units ordered after this one wait at most so long for NICs that are still arriving.
constexpr Duration kReadyTimeout = 10s;
constexpr Duration kUdevPoll = 100ms;
constexpr Duration kAfterFailedScan = 250ms;

void log_once(std::string& last, const std::string& error, Severity severity) {
  if (std::exchange(last, error).empty() && !error.empty()) {
    log_message(severity, error);
  }
}

}  // namespace

Daemon::Daemon(Reconciler& reconciler, std::string profile_path, Profile profile)
    : reconciler_(reconciler),
      profile_path_(std::move(profile_path)),
      profile_(std::move(profile)),
      ready_by_(kernel_.now() + kReadyTimeout) {
  metrics_.note_profile(profile_);
  start_full_pass(Trigger::kStart);
}

void Daemon::reload() {
  // Before the first READY=1, systemd is still waiting for the start.
  if (std::exchange(is_ready_, false)) {
    sd_notify(0,
              fmt::format("RELOADING=1\nMONOTONIC_USEC={}", kernel_.now().time_since_epoch() / 1us)
                  .c_str());
  }
  const std::optional<Profile> profile = load_and_log(profile_path_, true);
  profile_was_rejected_ = !profile;
  has_news_ = true;
  if (profile) {
    profile_ = *profile;
    metrics_.note_profile(profile_);
    start_full_pass(Trigger::kReload);
  } else {
    metrics_.note_rejected_profile();
  }
}

void Daemon::rdma_device_named(const std::string& path) {
  udev_.rdma_device_named(path);
  scan_at_ = kernel_.now();
}

void Daemon::start_full_pass(Trigger trigger) {
  full_pass_ = std::max(full_pass_.value_or(trigger), trigger);
  scan_at_ = kernel_.now();
  next_check_ = kNever;
}

Time Daemon::turn() {
  if (kernel_.now() >= next_check_) {
    start_full_pass(Trigger::kPeriodicCheck);
  }
  const KernelEvents events = kernel_.take_events();
  if (events.overrun) {
    log_message(Severity::kInfo, "kernel events were lost; reading everything again");
    start_full_pass(Trigger::kLinkEvent);
  }
  if (table_.needs_scan(events) || scan_at_ <= kernel_.now()) {
    scan();
  }
  table_.mark(events, kernel_.now());
  const auto exists = [&](const std::string& path) { return kernel_.exists(path); };
  if (const auto task = scan_error_.empty() ? queue_.take(kernel_.now(), exists) : std::nullopt) {
    visit(*task);
  }
  metrics_.publish(!queue_.has_marks());
  announce();

  return !scan_error_.empty() ? scan_at_
                              : std::min({next_check_, scan_at_, is_ready_ ? kNever : ready_by_,
                                          queue_.next_time()});
}

void Daemon::scan() {
  const Result<Assignment> assignment = reconciler_.scan(profile_, &udev_);
  const Time now = kernel_.now();
  if (!assignment) {
    log_once(scan_error_, assignment.error().message,
             assignment.failed_with(EAGAIN) ? Severity::kDebug : Severity::kError);
    scan_at_ = now + kAfterFailedScan;
    return;
  }
  scan_error_.clear();
  scan_at_ = udev_.is_holding() ? now + kUdevPoll : kNever;
  kernel_.listen_to_routing(std::ranges::any_of(assignment->members, [](const Member& member) {
    return member.desired.has(Setting::kSourceRouting);
  }));
  log_message(Severity::kDebug, "listed the devices");
  table_.adopt(reconciler_.topology(), *assignment,
               std::max(full_pass_.value_or(Trigger::kDeviceAdded), Trigger::kDeviceAdded), now);
  table_.audit_what_is_lacking(full_pass_.value_or(Trigger::kLinkEvent));
  has_news_ = true;
  metrics_.note_scan(full_pass_.has_value());
  if (const std::optional<Trigger> trigger = std::exchange(full_pass_, std::nullopt)) {
    // A reload is the operator's way to say "try again now".
    const std::set<Scope> afresh = trigger == Trigger::kReload
                                       ? std::set{Scope::kPort, Scope::kRdmaDevice, Scope::kHost}
                                       : std::set<Scope>{};
    table_.mark_all(*trigger, now, afresh);
    next_check_ = now + profile_.check_interval.value_or(kDefaultCheckInterval);
  }
}

void Daemon::visit(const WorkQueue::Task& task) {
  Device& device = table_.devices().at(task.id);
  const ReconcileResult result =
      reconciler_.visit(device.member, {.write = is_writing(), .reset_scopes = task.reset_scopes});
  log_message(Severity::kDebug, fmt::format("visited {} ({}): {}", task.id, name_of(task.trigger),
                                            name_of(result.report.status())));
  DeviceTable::note(device, result.report, task.trigger);
  metrics_.note_visit(device, result);
  queue_.note(task, result, is_writing(), kernel_.now());
  if (result.stale) {
    scan_at_ = kernel_.now();
  }
  has_news_ = true;
  log_once(state_error_, reconciler_.state().error(), Severity::kWarning);
}

void Daemon::announce() {
  const bool timed_out = kernel_.now() >= ready_by_;
  const bool all_visited = !full_pass_ && !queue_.has_marks();
  if (is_ready_ ? !all_visited || !has_news_ : !all_visited && !timed_out) {
    return;
  }
  has_news_ = false;
  Report report = table_.report();
  report.observing = !is_writing();
  const std::string status =
      summary(report) + (profile_was_rejected_ ? "; the edited profile was rejected" : "");
  if (std::exchange(status_, status) != status) {
    sd_notify(0, ("STATUS=" + printable(status)).c_str());
  }
  if (is_ready_ || (!timed_out && is_still_arriving(report))) {
    return;
  }
  // systemd drops a reload that is asked for during the start, so the file gets a second look.
  if (!std::exchange(has_started_, true) &&
      load_profile(profile_path_, dcqcn_tables()).profile != profile_) {
    reload();
    if (!profile_was_rejected_) {
      return;
    }
  }
  is_ready_ = true;
  sd_notify(0, "READY=1");
}

}  // namespace rdma_qos
