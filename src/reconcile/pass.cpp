#include "rdma_qos/reconcile/pass.hpp"

#include <algorithm>
#include <cerrno>
#include <map>

#include "rdma_qos/host/selection.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPause = 100ms;
constexpr Duration kFastestReread = 250ms;
constexpr Duration kSlowestReread = 2s;
/// A reader prefers a device that is not being written to.
constexpr Duration kPatienceWithWriter = 5s;
constexpr int kMostRereads = 3;

constexpr const char* kOutOfTime = "it was not read in the time allowed";

struct Progress {
  /// As it was at its last visit.
  std::optional<Member> member;
  NicReport report;
  /// The next visit is at this time, or when the wait may be over.
  Time due;
  std::function<bool()> wait_may_be_over;
  std::optional<Time> locked_since;
  int rereads = 0;
  Duration reread_delay{};

  bool is_done() const { return due == kNever && !wait_may_be_over; }
};

/// Keeps the members that the selectors stand for, with their VFs.
void narrow(Assignment& assignment, const Topology& topology,
            const std::vector<Selector>& selectors, bool restoring) {
  std::set<std::string> ids;
  std::vector<NicReport> absent;
  std::vector<GroupProblem> problems;
  for (const Selector& selector : selectors) {
    const std::set<std::string> matched = ids_matching(selector, topology, assignment);
    ids.insert(matched.begin(), matched.end());
    const std::size_t lacking = absent.size() + problems.size();
    const auto is_its_group = [&](const auto& part) { return part.group == to_string(selector); };
    std::ranges::copy_if(assignment.absent, std::back_inserter(absent), is_its_group);
    std::ranges::copy_if(assignment.problems, std::back_inserter(problems), is_its_group);
    if (has_member_among(assignment, matched) || absent.size() + problems.size() > lacking ||
        (restoring && !matched.empty())) {
      continue;
    }
    const auto named = std::ranges::find(assignment.absent, selector.text, &NicReport::name);
    absent.push_back(named != assignment.absent.end()
                         ? *named
                         : NicReport{.name = to_string(selector),
                                     .condition = {Status::kMissing, "there is no such RoCE port",
                                                   "rdma-qosd --query lists those there are"}});
  }
  std::erase_if(assignment.members, [&](const Member& member) {
    return !ids.contains(member.nic.id) && !ids.contains(member.nic.parent_id);
  });
  assignment.absent = absent;
  assignment.problems = problems;
}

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

void forget_if_restored(Reconciler& reconciler, const Member& member, NicReport& report,
                        bool write) {
  if (member.desired.is_original && write && report.status() == Status::kOk) {
    const Result<> forgotten = reconciler.state().forget_originals(member.nic.id);
    report.warning = forgotten ? report.warning : forgotten.error().message;
  }
}

/// Each port is followed by its VFs, whose class has to follow its PFC at once.
std::vector<Member> in_visiting_order(std::vector<Member> members) {
  std::ranges::stable_sort(members, {}, [](const Member& member) {
    const Nic& nic = member.nic;
    return std::pair(nic.parent_id.empty() ? nic.id : nic.parent_id, nic.is_vf());
  });
  return members;
}

class Pass {
 public:
  Pass(Reconciler& reconciler, const Profile& profile, const PassOptions& options)
      : reconciler_(reconciler), profile_(profile), options_(options) {
    kernel_.before_read = [this] {
      was_cut_short_ = kernel_.now() >= options_.deadline;
      return was_cut_short_ ? Error{ETIME, kOutOfTime} : Result<>();
    };
  }
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass() { kernel_.before_read = before_read_; }

  Result<Report> run() {
    while (true) {
      const Result<Assignment> assignment = scan();
      const bool is_done = !assignment || visit_those_due(*assignment);
      const bool is_late = kernel_.now() >= options_.deadline;
      if (is_done || is_late) {
        Result<Report> report =
            assignment.transform([&](const Assignment& found) { return report_on(found); });
        if (is_late || !options_.until_in_sync ||
            (report && verdict_of(*report) == Verdict::kInSync)) {
          return report;
        }
      }
      kernel_.sleep(std::min(options_.until_in_sync ? kFastestReread : kPause,
                             options_.deadline - kernel_.now()));
      if (options_.until_in_sync) {
        kernel_.forget_devices();
      }
    }
  }

 private:
  Result<Assignment> scan() {
    Result<Assignment> assignment = reconciler_.scan(profile_, write_ ? &udev_ : nullptr);
    if (assignment && options_.restore) {
      assignment = reconciler_.aim_at_originals();
    }
    if (assignment && !options_.only.empty()) {
      narrow(*assignment, reconciler_.topology(), options_.only, options_.restore);
    }
    return assignment;
  }

  /// Returns whether none is left to visit.
  bool visit_those_due(const Assignment& assignment) {
    std::vector<Member> members = in_visiting_order(assignment.members);
    if (options_.only.empty()) {
      members.push_back(assignment.host);
    }
    for (const Member& member : members) {
      Progress& progress = progress_[member.nic.id];
      if (kernel_.now() >= options_.deadline && !member.is_host()) {
        give_up(member, progress);
      } else if (progress.due <= kernel_.now() ||
                 (progress.wait_may_be_over && progress.wait_may_be_over()) ||
                 (options_.until_in_sync && progress.member != member)) {
        visit(member, progress);
      }
    }
    return std::ranges::all_of(
        members, [&](const Member& member) { return progress_[member.nic.id].is_done(); });
  }

  void give_up(const Member& member, Progress& progress) {
    if (progress.member != member) {
      Member unread = member;
      if (member.is_managed()) {
        unread.condition = {Status::kUnreadable, kOutOfTime, "allow more time"};
      }
      progress.report = reconciler_.visit(unread, {}).report;
    }
  }

  void visit(const Member& member, Progress& progress) {
    was_cut_short_ = false;
    ReconcileResult result = reconciler_.visit(
        member, {.write = write_,
                 .depth = options_.depth,
                 .asked_at = write_ ? began_ : Time::min(),
                 .now = options_.now,
                 .ignore_writer = progress.locked_since &&
                                  kernel_.now() - *progress.locked_since >= kPatienceWithWriter,
                 .is_from_before_boot = is_from_before_boot_,
                 .announce = options_.announce});
    if (options_.on_visit) {
      options_.on_visit(result.report);
    }
    plan_next_visit(member, result, progress);
    if (write_ && !result.report.settings.changes.empty() && !member.nic.is_vf()) {
      for (auto& [id, other] : progress_) {
        if (other.member && contains(other.member->other_ports, member.nic.id)) {
          other.due = kernel_.now();
        }
      }
    }
    // An earlier read that was whole says more.
    if (was_cut_short_ && progress.member == member) {
      return;
    }
    SettingsReport& settings = result.report.settings;
    const SettingsReport& earlier = progress.report.settings;
    settings.changes.insert(settings.changes.begin(), earlier.changes.begin(),
                            earlier.changes.end());
    progress.report = std::move(result.report);
    progress.member = member;
  }

  void plan_next_visit(const Member& member, const ReconcileResult& result, Progress& progress) {
    const Time now = kernel_.now();
    progress.wait_may_be_over =
        result.is_locked || (write_ && result.waits_briefly) ? result.wait_may_be_over : nullptr;
    progress.due = kNever;
    if (result.is_locked) {
      if (!progress.locked_since) {
        progress.locked_since = now;
        log_message(Severity::kInfo,
                    fmt::format("{}: waiting, because {}", member.nic.name(), kLockedReason));
      }
      progress.due = write_ ? kNever : *progress.locked_since + kPatienceWithWriter;
    } else if (options_.until_in_sync) {
      progress.reread_delay = std::clamp(progress.reread_delay * 2, kFastestReread, kSlowestReread);
      progress.due = result.report.status() > Status::kOk ? now + progress.reread_delay : kNever;
    } else if (member.condition.status == Status::kPending ||
               ((result.stale || result.worth_rereading) && progress.rereads++ < kMostRereads)) {
      progress.due = now + kPause;
    }
  }

  Report report_on(const Assignment& assignment) {
    Report report{.daemon_running = DaemonLock::is_taken(reconciler_.state().path()),
                  .observing = !options_.restore && profile_.mode == Mode::kObserve,
                  .restoring = options_.restore};
    const auto concluded = [&](const Member& member) {
      NicReport nic = progress_[member.nic.id].report;
      forget_if_restored(reconciler_, member, nic, write_);
      suggest_remedy_for_drift(nic.settings, report);
      return nic;
    };
    if (options_.only.empty()) {
      report.host = concluded(assignment.host).settings;
    }
    report.nics = transformed(assignment.members, concluded);
    append(report.nics, assignment.absent);
    report.groups = assignment.problems;
    return report;
  }

  Reconciler& reconciler_;
  const Profile& profile_;
  const PassOptions& options_;
  Kernel& kernel_ = reconciler_.kernel();
  const Kernel::Operation before_read_ = kernel_.before_read;
  const bool write_ = options_.write && (options_.restore || profile_.mode != Mode::kObserve);
  const bool is_from_before_boot_ =
      !options_.restore && reconciler_.state().was_in_force_before_boot(profile_);
  const Time began_ = kernel_.now();
  UdevWait udev_{kernel_, false};
  std::map<std::string, Progress> progress_;
  bool was_cut_short_ = false;
};

}  // namespace

Result<Report> run_pass(Reconciler& reconciler, const Profile& profile,
                        const PassOptions& options) {
  return Pass(reconciler, profile, options).run();
}

}  // namespace rdma_qos
