#include "rdma_qos/reconcile/pass.hpp"

#include <algorithm>
#include <map>

#include "rdma_qos/host/selection.hpp"
#include "reconcile/restoration.hpp"

namespace rdma_qos {
namespace {

constexpr Duration kPause = std::chrono::milliseconds(100);

constexpr int kMostRereads = 3;

struct Progress {
  NicReport report;
  int rereads = 0;
  bool done = false;
};

/// Keeps the members that the selectors stand for, with their VFs.
void narrow(Assignment& assignment, const Topology& topology,
            const std::vector<Selector>& selectors, bool restoring) {
  std::set<std::string> ids;
  std::vector<NicReport> absent;
  for (const Selector& selector : selectors) {
    const std::set<std::string> matched = ids_matching(selector, topology);
    ids.insert(matched.begin(), matched.end());
    if (has_member_among(assignment, matched) || (restoring && !matched.empty())) {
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
  assignment.problems.clear();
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

/// Returns how long to pause before the member is visited again, or zero if it is done.
Duration visit_member(Reconciler& reconciler, const Member& member, ReconcileOptions options,
                      const PassOptions& pass, Progress& progress) {
  // A write that this pass has already tried is not tried again at once.
  options.ignore_backoff = options.ignore_backoff && progress.report.settings.rows.empty();
  ReconcileResult visit = reconciler.visit(member, options);
  if (pass.on_visit) {
    pass.on_visit(visit.report);
  }
  std::vector<Change>& changes = visit.report.settings.changes;
  changes.insert(changes.begin(), progress.report.settings.changes.begin(),
                 progress.report.settings.changes.end());
  progress.report = std::move(visit.report);
  if (options.write && visit.waits_for_bond) {
    return kBondPoll;
  }
  const bool reread = (visit.stale || visit.worth_rereading) && progress.rereads++ < kMostRereads;
  progress.done = !reread && member.condition.status != Status::kPending;
  return progress.done ? Duration() : kPause;
}

}  // namespace

Result<Report> run_pass(Reconciler& reconciler, const Profile& profile,
                        const PassOptions& options) {
  Report report{.daemon_running = reconciler.state().daemon_is_running(),
                .observing = profile.mode == Mode::kObserve,
                .restoring = options.restore};
  const bool write = options.write && !report.observing;
  const ReconcileOptions visit_options{
      .write = write, .depth = options.depth, .ignore_backoff = write};
  UdevWait gate(reconciler.kernel(), false);
  std::map<std::string, Progress> progress;
  Result<Assignment> assignment;
  for (Duration pause = kPause; pause != Duration();) {
    assignment = reconciler.scan(profile, write ? &gate : nullptr);
    if (!assignment) {
      return assignment.error();
    }
    if (options.restore) {
      assignment = assign_originals(reconciler.topology(), reconciler.state(), reconciler.kernel());
    }
    if (!options.only.empty()) {
      narrow(*assignment, reconciler.topology(), options.only, options.restore);
    }
    pause = {};
    for (const Member& member : assignment->members) {
      if (Progress& own = progress[member.nic.id]; !own.done) {
        pause = std::max(pause, visit_member(reconciler, member, visit_options, options, own));
      }
    }
    reconciler.kernel().sleep(pause);
  }

  if (options.only.empty()) {
    ReconcileResult host = reconciler.visit(assignment->host, visit_options);
    forget_if_restored(reconciler, assignment->host, host.report, write);
    if (options.on_visit) {
      options.on_visit(host.report);
    }
    report.host = host.report.settings;
    suggest_remedy_for_drift(report.host, report);
  }
  for (const Member& member : assignment->members) {
    NicReport& nic = report.nics.emplace_back(progress[member.nic.id].report);
    forget_if_restored(reconciler, member, nic, write);
    suggest_remedy_for_drift(nic.settings, report);
  }
  append(report.nics, assignment->absent);
  report.groups = assignment->problems;
  return report;
}

}  // namespace rdma_qos
