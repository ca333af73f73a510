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
constexpr Duration kFastestRescan = 250ms;
constexpr Duration kSlowestRescan = 4s;
constexpr Duration kAfterFailedSave = 5s;

/// How long a visit runs before a device with an event may go ahead, and before any other may. The
/// second is long, because a pause also delays the end of a move.
constexpr Duration kPatienceOfEvent = 500ms;
constexpr Duration kPatienceOfPass = 20s;
/// After so long a pause, the slow device makes its next call.
constexpr Duration kLongestPause = 1s;
constexpr std::size_t kMostVisitsUnderWay = 4;

void log_once(std::string& last, const std::string& error, Severity severity) {
  if (std::exchange(last, error).empty() && !error.empty()) {
    log_message(severity, error);
  }
}

bool is_event(Trigger trigger) {
  return trigger > Trigger::kPeriodicCheck && trigger < Trigger::kReload;
}

/// Whether a visit to `other` could act on what a visit to `member` is in the middle of.
bool depends_on(const Member& other, const Member& member) {
  const std::string& id = member.nic.id;
  return other.nic.id == id || contains(other.bond_peers, id) || contains(other.other_ports, id);
}

}  // namespace

Daemon::Daemon(Reconciler& reconciler, ProfileSource source, Profile profile)
    : reconciler_(reconciler),
      source_(std::move(source)),
      profile_(std::move(profile)),
      ready_by_(kernel_.now() + kReadyTimeout) {
  metrics_.note_profile(profile_);
  if (source_.was_rejected()) {
    metrics_.note_rejected_profile();
  }
  status_.note_profile(profile_);
  start_full_pass(Trigger::kStart);
  kernel_.before_read = [this] {
    if (std::exchange(may_pause_, false)) {
      contain([&] { let_others_go_ahead(); });
      may_pause_ = true;
    }
    return Result<>();
  };
}

void Daemon::contain(const std::function<void()>& work) {
  const std::size_t under_way = visits_.size();
  try {
    work();
  } catch (const std::exception& error) {
    log_once(own_error_, fmt::format("an internal error, which please report: {}", error.what()),
             Severity::kError);
    visits_.resize(under_way);
    may_pause_ = false;
    start_full_pass(Trigger::kPeriodicCheck);
    scan_at_ += kSlowestRescan;
  }
}

void Daemon::reload() {
  status_.begin_reload(kernel_.now());
  has_news_ = true;
  contain([&] {
    if (const std::optional<Profile> profile = source_.reload()) {
      profile_ = *profile;
      is_from_before_boot_ = reconciler_.state().was_in_force_before_boot(profile_);
      metrics_.note_profile(profile_);
      status_.note_profile(profile_);
      start_full_pass(Trigger::kReload);
    } else {
      metrics_.note_rejected_profile();
    }
  });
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
  contain([&] {
    take_news();
    visit_next([](const WorkQueue::Task& /*task*/) { return true; });
    if (kernel_.now() >= save_at_) {
      save_state();
    }
    publish_health();
    metrics_.publish(!queue_.has_marks());
    announce();
  });
  return std::min({next_check_, scan_at_, save_at_, health_due_, ready_by_, queue_.next_time()});
}

void Daemon::take_news() {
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
}

void Daemon::scan() {
  const Result<Assignment> assignment = reconciler_.scan(profile_, &udev_);
  const Time now = kernel_.now();
  const bool is_whole = assignment && reconciler_.topology().unreadable.empty();
  rescan_delay_ =
      is_whole ? Duration() : std::clamp(rescan_delay_ * 2, kFastestRescan, kSlowestRescan);
  scan_at_ = assignment && udev_.is_holding() ? now + kUdevPoll
             : is_whole                       ? kNever
                                              : now + rescan_delay_;
  has_news_ = true;
  if (!assignment) {
    note_failed_scan(assignment.error());
    return;
  }
  scan_error_.clear();
  log_message(Severity::kDebug, "listed the devices");
  table_.adopt(reconciler_.topology(), *assignment,
               std::max(full_pass_.value_or(Trigger::kDeviceAdded), Trigger::kDeviceAdded), now);
  kernel_.listen_to(table_.wanted_events());
  table_is_enforced_ = is_writing();
  table_.audit_what_is_lacking(full_pass_.value_or(Trigger::kLinkEvent));
  health_.note_scan(profile_, *assignment, full_pass_.has_value());
  metrics_.note_scan(full_pass_.has_value());
  std::erase_if(unsettled_, [&](const std::string& id) { return !table_.devices().contains(id); });
  if (const std::optional<Trigger> trigger = std::exchange(full_pass_, std::nullopt)) {
    // A reload is the operator's way to say "try again now".
    std::set<Scope> afresh;
    if (trigger == Trigger::kReload) {
      afresh = {Scope::kPort, Scope::kRdmaDevice, Scope::kHost};
      for (const auto& [id, device] : table_.devices()) {
        unsettled_.insert(id);
      }
    }
    table_.mark_all(*trigger, now, afresh);
    next_check_ = now + profile_.check_interval.value_or(kDefaultCheckInterval);
    save_at_ = now;
  }
}

void Daemon::note_failed_scan(const Error& error) {
  // A rename fails a scan for a moment.
  if (error.code != EAGAIN || rescan_delay_ == kSlowestRescan) {
    log_once(
        scan_error_,
        "the devices cannot be listed, so only those known already are repaired: " + error.message,
        Severity::kError);
  }
  if (next_check_ == kNever) {
    table_.mark_all(Trigger::kPeriodicCheck, kernel_.now(), {});
    next_check_ = kernel_.now() + profile_.check_interval.value_or(kDefaultCheckInterval);
  }
}

bool Daemon::visit_next(const WorkQueue::Filter& may_run) {
  const std::optional<WorkQueue::Task> task = queue_.take(
      kernel_.now(), [&](const std::string& path) { return kernel_.exists(path); }, may_run);
  if (task) {
    visit(*task);
  }
  return task.has_value();
}

void Daemon::visit(const WorkQueue::Task& task) {
  // A copy, because the table can change while the visit pauses.
  const Member member = table_.devices().at(task.id).member;
  const bool writes = is_writing() && table_is_enforced_;
  const auto announce = [&](const NicReport& nic, const Notice& notice) {
    log_entry(notice_entry(nic, task.trigger, notice));
  };
  visits_.push_back({member, kernel_.now()});
  may_pause_ = !member.is_host();
  const ReconcileResult result =
      reconciler_.visit(member, {.write = writes,
                                 .gives_all_cautions = false,
                                 .is_from_before_boot = is_from_before_boot_,
                                 .reset_scopes = task.reset_scopes,
                                 .announce = announce});
  may_pause_ = false;
  visits_.pop_back();
  log_message(Severity::kDebug, fmt::format("visited {} ({}): {}", task.id, name_of(task.trigger),
                                            name_of(result.report.status())));
  if (const auto device = table_.devices().find(task.id); device != table_.devices().end()) {
    queue_.note(task, result, writes, kernel_.now());
    note_outcome(task, device->second, result);
  } else {
    std::ranges::for_each(AuditTrail().entries_for(result.report, task.trigger), log_entry);
  }
  if (result.stale) {
    scan_at_ = kernel_.now();
  }
  has_news_ = true;
  log_once(state_error_, reconciler_.state().error(), Severity::kWarning);
  if (!state_error_.empty()) {
    save_at_ = std::min(save_at_, kernel_.now() + kAfterFailedSave);
  }
}

void Daemon::note_outcome(const WorkQueue::Task& task, Device& device,
                          const ReconcileResult& result) {
  DeviceTable::note(device, result, task.trigger);
  health_.note_visit(device, result);
  if (!result.is_locked) {
    metrics_.note_visit(device, result);
  }
  const bool is_settling = !unsettled_.empty();
  const bool is_being_named = device.member.condition.status == Status::kPending;
  if (!result.stale && !is_being_named && !result.is_locked &&
      !(result.waits_briefly && is_writing())) {
    unsettled_.erase(task.id);
  }
  for (const std::string& id : table_.mark_dependents(task, result)) {
    if (is_settling) {
      unsettled_.insert(id);
    }
  }
}

void Daemon::let_others_go_ahead() {
  const Time paused = kernel_.now();
  const Duration lasted = paused - visits_.back().began;
  if (lasted < kPatienceOfEvent) {
    return;
  }
  sd_notify(0, "WATCHDOG=1");
  const auto may_run = [&](const WorkQueue::Task& task) {
    const Member& other = table_.devices().at(task.id).member;
    return (is_event(task.trigger) || lasted >= kPatienceOfPass) &&
           visits_.size() < kMostVisitsUnderWay &&
           std::ranges::none_of(
               visits_, [&](const Visit& visit) { return depends_on(other, visit.member); });
  };
  do {
    take_news();
  } while (visit_next(may_run) && kernel_.now() - paused < kLongestPause);
  publish_health();
  announce();
}

void Daemon::publish_health() {
  std::vector<HealthFinding> own;
  if (source_.was_rejected()) {
    own.push_back({HealthCheck::kProfile, HealthLevel::kWarn, Fault::kNode,
                   "the edited profile was rejected"});
  }
  if (!scan_error_.empty()) {
    own.push_back({HealthCheck::kDaemon, HealthLevel::kUnknown, Fault::kUnknown,
                   "the daemon cannot list the devices"});
  }
  health_due_ = health_.publish(own, !queue_.has_marks());
}

void Daemon::save_state() {
  const bool is_saved = reconciler_.state().flush();
  const bool has_last_good = source_.flush();
  save_at_ =
      status_.publish() && is_saved && has_last_good ? kNever : kernel_.now() + kAfterFailedSave;
  if (is_saved && !state_error_.empty() && reconciler_.state().error().empty()) {
    state_error_.clear();
    log_message(Severity::kInfo, "state is saved again, with the values for --restore");
  }
}

void Daemon::announce() {
  const bool timed_out = kernel_.now() >= ready_by_;
  const bool all_visited = !full_pass_ && !queue_.has_marks() && visits_.empty();
  const bool is_reloading = !is_ready() && ready_by_ == kNever;
  const bool may_be_ready =
      is_reloading ? full_pass_ < Trigger::kReload && unsettled_.empty() : all_visited || timed_out;
  if (is_ready() ? !has_news_ || (!all_visited && scan_error_.empty()) : !may_be_ready) {
    return;
  }
  has_news_ = false;
  Report report = table_.report();
  report.observing = !is_writing();
  status_.note_line(summary(report) +
                    (scan_error_.empty() ? "" : "; the devices cannot be listed") +
                    (source_.was_rejected()
                         ? "; the edited profile was rejected, and the last good one is in force"
                         : ""));
  if (is_ready() || (!is_reloading && !timed_out && is_still_arriving(report))) {
    return;
  }
  // systemd drops a reload that is asked for during the start, so the start ends only with a
  // file that has not changed.
  if (!is_reloading) {
    const std::optional<Profile> now = load_profile(source_.path(), dcqcn_tables()).profile;
    if (source_.was_rejected() ? now.has_value() : now != profile_) {
      reload();
      if (!source_.was_rejected()) {
        return;
      }
    }
  }
  ready_by_ = kNever;
  status_.note_ready();
}

}  // namespace rdma_qos
