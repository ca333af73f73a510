#include "rdma_qos/daemon/daemon.hpp"

#include <algorithm>
#include <csignal>

#include <fmt/format.h>

#include "daemon/config_map_watch.hpp"
#include "daemon/device_table.hpp"
#include "daemon/event_loop.hpp"
#include "daemon/kernel_events.hpp"
#include "daemon/metrics_keeper.hpp"
#include "daemon/profile_source.hpp"
#include "daemon/service_notifier.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/drivers/common/host_settings.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/output/text.hpp"
#include "rdma_qos/profile/load.hpp"
#include "rdma_qos/reconcile/reconciler.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

/// Units ordered after this one wait at most so long for NICs that are still arriving.
constexpr Duration kReadyTimeout = 10s;
constexpr Duration kUdevPoll = 100ms;
constexpr Duration kAfterFailedScan = 250ms;

/// Events mark devices; each turn of the loop visits one of those that are marked.
class Daemon {
 public:
  Daemon(Reconciler& reconciler, std::string profile_path, Profile profile, const Log& log)
      : reconciler_(reconciler),
        profile_path_(std::move(profile_path)),
        profile_(std::move(profile)),
        log_(log) {}

  void run() {
    for (const int signal : {SIGTERM, SIGINT}) {
      loop_.on_signal(signal, [this] { loop_.stop(); });
    }
    loop_.on_signal(SIGHUP, [this] {
      reload();
      turn();
    });
    for (const int descriptor : events_.descriptors()) {
      loop_.on_readable(descriptor, [this] { turn(); });
    }
    loop_.on_udev("infiniband", [this](const std::string& path) {
      gate_.rdma_device_named(path);
      scan_at_ = Clock::now();
      turn();
    });
    loop_.on_timer([this] { turn(); });
    if (const std::optional<int> descriptor = config_map_.descriptor()) {
      loop_.on_readable(*descriptor, [this] {
        if (config_map_.was_swapped()) {
          reload();
          turn();
        }
      });
    }
    metrics_.note_profile(profile_);
    start_full_pass(Trigger::kStart);
    loop_.run();
    ServiceNotifier::stopping();
  }

 private:
  bool is_writing() const { return profile_.mode != Mode::kObserve; }

  void reload() {
    notifier_.reloading();
    const std::optional<Profile> profile = load_and_log(profile_path_, log_, true);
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

  void start_full_pass(Trigger trigger) {
    full_pass_ = std::max(full_pass_.value_or(trigger), trigger);
    scan_at_ = Clock::now();
    next_check_ = Time::max();
  }

  void turn() {
    if (Clock::now() >= next_check_) {
      start_full_pass(Trigger::kPeriodicCheck);
    }
    const KernelChanges changes = events_.drain();
    absorb(changes);
    if (scan_at_ && *scan_at_ <= Clock::now()) {
      scan();
    }
    devices_.mark(changes, Clock::now());
    if (scan_error_.empty()) {
      if (const std::optional<WorkQueue::Task> task = queue_.take(Clock::now(), path_exists)) {
        visit(*task);
      }
    }
    metrics_.publish(!queue_.has_marks());
    announce();
    const Time wake = std::min({next_check_, scan_at_.value_or(Time::max()),
                                notifier_.is_ready() ? Time::max() : ready_by_});
    loop_.set_timer(scan_error_.empty() ? std::min(wake, queue_.next_time().value_or(wake))
                                        : *scan_at_);
  }

  void absorb(const KernelChanges& changes) {
    for (const int index : changes.removed_links) {
      reconciler_.scanner().forget_link(index);
    }
    if (changes.overrun) {
      log_.write({Severity::kInfo, "kernel events were lost; reading everything again"});
      reconciler_.scanner().forget_all();
      start_full_pass(Trigger::kLinkEvent);
    }
    if (changes.rescan) {
      scan_at_ = Clock::now();
    }
  }

  void scan() {
    const Result<Assignment> assignment = reconciler_.scan(profile_, &gate_);
    const Time now = Clock::now();
    if (!assignment) {
      log_once(scan_error_, assignment.error().message,
               assignment.failed_with(EAGAIN) ? Severity::kDebug : Severity::kError);
      scan_at_ = now + kAfterFailedScan;
      return;
    }
    scan_error_.clear();
    scan_at_ = gate_.is_holding() ? std::optional(now + kUdevPoll) : std::nullopt;
    events_.watch(reconciler_.topology(), *assignment);
    log_.write({Severity::kDebug, "listed the devices"});
    devices_.adopt(*assignment,
                   std::max(full_pass_.value_or(Trigger::kDeviceAdded), Trigger::kDeviceAdded),
                   now);
    audit_what_is_lacking(*assignment);
    has_news_ = true;
    metrics_.note_scan(*assignment, full_pass_.has_value());
    if (const std::optional<Trigger> trigger = std::exchange(full_pass_, std::nullopt)) {
      // A reload is the operator's way to say "try again now".
      const std::set<Scope> afresh = trigger == Trigger::kReload
                                         ? std::set{Scope::kPort, Scope::kRdmaDevice, Scope::kHost}
                                         : std::set<Scope>{};
      devices_.mark_all(*trigger, now, afresh);
      next_check_ = now + profile_.check_interval.value_or(kDefaultCheckInterval);
    }
  }

  /// Also ends the trail of whatever has left.
  void audit_what_is_lacking(const Assignment& assignment) {
    std::set<std::string> audited{host_member().nic.id};
    for (const Member& member : assignment.members) {
      audited.insert(member.nic.id);
    }
    std::vector<NicReport> lacking = assignment.absent;
    for (const GroupProblem& problem : assignment.problems) {
      lacking.push_back({.group = problem.group, .condition = problem.condition});
    }
    for (const NicReport& report : lacking) {
      audit(*audited.insert("absent/" + report.group + "/" + report.name).first, report,
            full_pass_.value_or(Trigger::kLinkEvent));
    }
    audit_.keep_only(audited);
  }

  void visit(const WorkQueue::Task& task) {
    const ReconcileOptions options{.write = is_writing(), .reset_scopes = task.reset_scopes};
    const Member* const member = devices_.find(task.id);
    const ReconcileResult visit = member != nullptr ? reconciler_.visit(*member, options)
                                                    : reconciler_.visit_host(profile_, options);
    log_.write({Severity::kDebug, fmt::format("visited {} ({}): {}", task.id, name_of(task.trigger),
                                              name_of(visit.report.status()))});
    audit(task.id, visit.report, task.trigger);
    metrics_.note_visit(member != nullptr ? *member : host_member(), visit);
    queue_.note(task, visit, is_writing(), Clock::now());
    if (visit.stale) {
      scan_at_ = Clock::now();
    }
    devices_.note(task.id, visit.report);
    has_news_ = true;
    log_once(state_error_, reconciler_.state().error(), Severity::kWarning);
  }

  void audit(const std::string& key, const NicReport& report, Trigger trigger) {
    for (const LogEntry& entry : audit_.entries_for(key, report, trigger)) {
      log_.write(entry);
    }
  }

  void log_once(std::string& last, const std::string& trouble, Severity severity) {
    if (std::exchange(last, trouble).empty() && !trouble.empty()) {
      log_.write({severity, trouble});
    }
  }

  void announce() {
    const bool timed_out = Clock::now() >= ready_by_;
    const bool all_visited = !full_pass_ && !queue_.has_marks();
    if (notifier_.is_ready() ? !all_visited || !has_news_ : !all_visited && !timed_out) {
      return;
    }
    has_news_ = false;
    Report report = devices_.report();
    report.observing = !is_writing();
    notifier_.status(summary(report) +
                     (profile_was_rejected_ ? "; the edited profile was rejected" : ""));
    if (!notifier_.is_ready() && (timed_out || !is_still_arriving(report))) {
      become_ready();
    }
  }

  /// systemd drops a reload that is asked for during the start, so the file gets a second look.
  void become_ready() {
    if (!std::exchange(has_started_, true) && load_profile(profile_path_).profile != profile_) {
      reload();
      if (!profile_was_rejected_) {
        return;
      }
    }
    notifier_.ready();
  }

  Reconciler& reconciler_;
  std::string profile_path_;
  Profile profile_;
  const Log& log_;
  ConfigMapWatch config_map_{profile_path_};
  /// Subscribed before the first scan, so that nothing happens unseen between the two.
  KernelEvents events_;
  EventLoop loop_;
  UdevWait gate_{true};
  WorkQueue queue_;
  DeviceTable devices_{queue_};
  AuditTrail audit_;
  ServiceNotifier notifier_;
  MetricsKeeper metrics_{log_};

  std::optional<Trigger> full_pass_;
  std::optional<Time> scan_at_;
  Time next_check_ = Time::max();
  Time ready_by_ = Clock::now() + kReadyTimeout;
  bool has_started_ = false;
  /// The status line may be out of date. Most events, such as a pod's, change nothing.
  bool has_news_ = false;
  bool profile_was_rejected_ = false;
  std::string scan_error_;
  std::string state_error_;
};

}  // namespace

ExitCode run_daemon(const std::string& profile_path, const Log& log) {
  std::optional<Profile> profile = load_and_log(profile_path, log, false);
  if (!profile) {
    return ExitCode::kBadProfile;
  }
  Reconciler reconciler;
  if (!reconciler.state().become_daemon()) {
    log.write({Severity::kError, "another rdma-qosd daemon is already running"});
    return ExitCode::kWrong;
  }
  Daemon(reconciler, profile_path, std::move(*profile), log).run();
  return ExitCode::kOk;
}

}  // namespace rdma_qos
