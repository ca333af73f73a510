#include "rdma_qos/daemon/daemon.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "rdma_qos/daemon/agenda.hpp"
#include "rdma_qos/daemon/config_map_watch.hpp"
#include "rdma_qos/daemon/event_loop.hpp"
#include "rdma_qos/daemon/kernel_events.hpp"
#include "rdma_qos/daemon/metrics_keeper.hpp"
#include "rdma_qos/daemon/profile_source.hpp"
#include "rdma_qos/daemon/service_notifier.hpp"
#include "rdma_qos/drivers/host_settings.hpp"
#include "rdma_qos/kernel/files.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/output/text.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

/// Units ordered after this one wait at most so long for NICs that are still arriving.
constexpr Duration kReadinessPatience = 10s;
constexpr Duration kUdevPoll = 100ms;
constexpr Duration kAfterFailedScan = 250ms;

bool is_new_device(const Nic& before, const Nic& after) {
  const bool new_link = after.link && (!before.link || before.link->index != after.link->index);
  return new_link ||
         (after.rdma && (!before.rdma || before.rdma->generation != after.rdma->generation));
}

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
    const Suspicions suspicions = events_.drain();
    absorb(suspicions);
    if (scan_at_ && *scan_at_ <= Clock::now()) {
      scan();
    }
    mark(suspicions);
    if (scan_trouble_.empty()) {
      if (const std::optional<Agenda::Task> task = agenda_.take(Clock::now(), path_exists)) {
        visit(*task);
      }
    }
    metrics_.publish(!agenda_.has_marks());
    announce();
    const Time wake = std::min({next_check_, scan_at_.value_or(Time::max()),
                                notifier_.is_ready() ? Time::max() : ready_by_});
    loop_.set_timer(scan_trouble_.empty() ? std::min(wake, agenda_.next_time().value_or(wake))
                                          : *scan_at_);
  }

  void absorb(const Suspicions& suspicions) {
    for (const int index : suspicions.removed_links) {
      reconciler_.scanner().forget_link(index);
    }
    if (suspicions.overrun) {
      log_.write({Severity::kInfo, "kernel events were lost; reading everything again"});
      reconciler_.scanner().forget_all();
      start_full_pass(Trigger::kLinkEvent);
    }
    if (suspicions.rescan) {
      scan_at_ = Clock::now();
    }
  }

  void mark(const Suspicions& suspicions) {
    const Time now = Clock::now();
    if (suspicions.routing_changed) {
      // Clearing up after each change of address is no fight.
      agenda_.mark(host_member().nic.id, Trigger::kLinkEvent, now, {Scope::kPort});
    }
    for (const auto& [id, member] : members_) {
      const Nic& nic = member.nic;
      const auto has_changed = [&](const Link& link) {
        return suspicions.changed_links.contains(link.index);
      };
      if ((nic.link && has_changed(*nic.link)) ||
          (member.targets.source_routing && suspicions.routing_changed) ||
          ((member.targets.mtu || member.targets.source_routing) &&
           std::any_of(nic.uppers.begin(), nic.uppers.end(), has_changed))) {
        agenda_.mark(id, Trigger::kLinkEvent, now);
      }
      if (nic.link && suspicions.dcb_interfaces.contains(nic.link->name)) {
        agenda_.mark(id, Trigger::kDcbEvent, now);
      }
      if (nic.rdma && (suspicions.rdma_cm_reloaded ||
                       suspicions.reset_functions.contains(nic.rdma->function_path))) {
        agenda_.mark(id, Trigger::kDeviceAdded, now, {Scope::kRdmaDevice});
      } else if (nic.rdma && suspicions.renamed_functions.contains(nic.rdma->function_path)) {
        agenda_.mark(id, Trigger::kLinkEvent, now);
      }
    }
  }

  void scan() {
    const Result<Assignment> assignment = reconciler_.scan(profile_, &gate_);
    const Time now = Clock::now();
    if (!assignment) {
      log_once(scan_trouble_, assignment.error().message,
               assignment.failed_with(EAGAIN) ? Severity::kDebug : Severity::kError);
      scan_at_ = now + kAfterFailedScan;
      return;
    }
    scan_trouble_.clear();
    scan_at_ = gate_.is_holding() ? std::optional(now + kUdevPoll) : std::nullopt;
    events_.watch(reconciler_.topology(), *assignment);
    adopt(*assignment, now);
    metrics_.note_scan(*assignment, full_pass_.has_value());
    if (const std::optional<Trigger> trigger = std::exchange(full_pass_, std::nullopt)) {
      // A reload is the operator's way to say "try again now".
      const std::set<Scope> afresh = trigger == Trigger::kReload
                                         ? std::set{Scope::kPort, Scope::kRdmaDevice, Scope::kHost}
                                         : std::set<Scope>{};
      for (const auto& [id, member] : members_) {
        agenda_.mark(id, *trigger, now, afresh);
      }
      agenda_.mark(host_member().nic.id, *trigger, now, afresh);
      next_check_ = now + profile_.check_interval.value_or(kDefaultCheckInterval);
    }
  }

  /// Marks the members that differ from the last scan, and lets go of those that have left.
  void adopt(const Assignment& assignment, Time now) {
    const Trigger arrival =
        std::max(full_pass_.value_or(Trigger::kDeviceAdded), Trigger::kDeviceAdded);
    std::map<std::string, Member> before = std::exchange(members_, {});
    std::set<std::string> audited{host_member().nic.id};
    for (const Member& member : assignment.members) {
      const std::string& id = member.nic.id;
      const auto known = before.find(id);
      if (known == before.end() || is_new_device(known->second.nic, member.nic)) {
        agenda_.mark_new(id, arrival, now);
      } else if (known->second != member) {
        const bool was_being_named = known->second.condition.status == Status::kPending;
        agenda_.mark(id, was_being_named ? arrival : Trigger::kLinkEvent, now);
      }
      before.erase(id);
      members_[id] = member;
      audited.insert(id);
    }
    for (const auto& [id, member] : before) {
      agenda_.forget(id);
      reports_.erase(id);
    }
    absent_ = assignment.absent;
    problems_ = assignment.problems;
    std::vector<NicReport> lacking = absent_;
    for (const GroupProblem& problem : problems_) {
      lacking.push_back({.group = problem.group, .condition = problem.condition});
    }
    for (const NicReport& report : lacking) {
      audit(*audited.insert("absent/" + report.group + "/" + report.name).first, report,
            full_pass_.value_or(Trigger::kLinkEvent));
    }
    audit_.keep_only(audited);
  }

  void visit(const Agenda::Task& task) {
    const VisitOptions options{.write = is_writing(), .reset_scopes = task.reset_scopes};
    const auto member = members_.find(task.id);
    const bool is_host = member == members_.end();
    const Visit visit = is_host ? reconciler_.visit_host(profile_, options)
                                : reconciler_.visit(member->second, options);
    log_.write({Severity::kDebug, fmt::format("visited {} ({}): {}", task.id, name_of(task.trigger),
                                              name_of(visit.report.status()))});
    audit(task.id, visit.report, task.trigger);
    metrics_.note_visit(is_host ? host_member() : member->second, visit);
    agenda_.note(task, visit, is_writing(), Clock::now());
    if (visit.stale) {
      scan_at_ = Clock::now();
    }
    if (is_host) {
      host_ = visit.report.findings;
    } else {
      reports_[task.id] = {.parent = visit.report.parent, .condition = {visit.report.status()}};
    }
    const std::string& trouble = reconciler_.state().trouble();
    log_once(state_trouble_,
             trouble.empty()
                 ? ""
                 : "cannot save state, so a restart will forget failed writes: " + trouble,
             Severity::kWarning);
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
    const bool out_of_patience = Clock::now() >= ready_by_;
    const bool all_visited = !full_pass_ && !agenda_.has_marks();
    if (!all_visited && (notifier_.is_ready() || !out_of_patience)) {
      return;
    }
    Report report{.host = host_, .nics = absent_, .groups = problems_, .observing = !is_writing()};
    for (const auto& [id, nic] : reports_) {
      report.nics.push_back(nic);
    }
    notifier_.status(summary(report) +
                     (profile_was_rejected_ ? "; the edited profile was rejected" : ""));
    if (!notifier_.is_ready() && (out_of_patience || !is_still_arriving(report))) {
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

  static bool is_still_arriving(const Report& report) {
    return std::any_of(report.nics.begin(), report.nics.end(),
                       [](const NicReport& nic) {
                         return nic.counts && (nic.status() == Status::kPending ||
                                               nic.status() == Status::kMissing);
                       }) ||
           std::any_of(report.groups.begin(), report.groups.end(), [](const GroupProblem& group) {
             return group.condition.status == Status::kMissing;
           });
  }

  Reconciler& reconciler_;
  std::string profile_path_;
  Profile profile_;
  const Log& log_;
  ConfigMapWatch config_map_{profile_path_};
  /// Subscribed before the first scan, so that nothing happens unseen between the two.
  KernelEvents events_;
  EventLoop loop_;
  NamingGate gate_{true};
  Agenda agenda_;
  AuditTrail audit_;
  ServiceNotifier notifier_;
  MetricsKeeper metrics_{log_};

  std::map<std::string, Member> members_;
  std::map<std::string, NicReport> reports_;
  Findings host_;
  std::vector<NicReport> absent_;
  std::vector<GroupProblem> problems_;

  std::optional<Trigger> full_pass_;
  std::optional<Time> scan_at_;
  Time next_check_ = Time::max();
  Time ready_by_ = Clock::now() + kReadinessPatience;
  bool has_started_ = false;
  bool profile_was_rejected_ = false;
  std::string scan_trouble_;
  std::string state_trouble_;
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
