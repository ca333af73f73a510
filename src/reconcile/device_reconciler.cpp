#include "rdma_qos/reconcile/device_reconciler.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rdma_qos/reconcile/other_owners.hpp"
#include "reconcile/backoff.hpp"
#include "reconcile/restoration.hpp"
#include "reconcile/schedule.hpp"
#include "reconcile/steps.hpp"

namespace rdma_qos {
namespace {

/// One write can undo another setting, as a PFC change does global pause.
constexpr int kMostRounds = 3;

/// Until these have been read, nobody can tell whether a port has had its first bounce.
bool is_lossless_core(Setting setting) {
  return setting == Setting::kDcbx || setting == Setting::kTrust || setting == Setting::kDscpMap ||
         setting == Setting::kPfc;
}

class DeviceReconciler {
 public:
  DeviceReconciler(Kernel& kernel, StateDirectory& state, const Member& member,
                   const Planner& planner, const ReconcileOptions& options)
      : kernel_(kernel),
        state_(state),
        member_(member),
        planner_(planner),
        options_(options),
        kept_(state, member.nic.id),
        saved_(kept_.current()) {}

  ReconcileResult run() {
    forget_what_was_reset();
    plan_ = read_and_plan();
    note_readings();
    for (int round = 0; !plan_.stale; ++round) {
      schedule();

      if (!options_.write || round == kMostRounds || !contains(schedule_.runnable, true)) {
        break;
      }
      record(originals_in(plan_, attempted_));
      const auto [attempts, was_cut_short] =
          run_steps(kernel_, member_, plan_.steps, schedule_.runnable, kept_);
      visit_.stale = visit_.stale || was_cut_short;
      for (const auto& [setting, attempt] : attempts) {
        attempted_.insert(setting);
        if (attempt.refusal.empty()) {
          saved_.last_values[setting] = saved_.settings[setting].desired;
        }
      }
      const Plan before = std::exchange(plan_, read_and_plan());
      record(side_effects_between(before, plan_));
      for (const auto& [setting, attempt] : attempts) {
        judge(*find_row(before.rows, setting), attempt);
      }
      note_readings();
    }
    if (options_.write) {
      note_if_configured();
      kept_.save();
    }
    return conclude();
  }

 private:
  void forget_what_was_reset() {
    std::set<Scope> scopes = options_.reset_scopes;
    const Nic& nic = member_.nic;
    if (nic.link && nic.link->index != saved_.link_index) {
      saved_ = {.link_index = nic.link->index,
                .rdma_generation = saved_.rdma_generation,
                .repairs = saved_.repairs,
                .settings = saved_.settings};
      scopes.insert(Scope::kPort);
    }
    if (nic.rdma && nic.rdma->generation != saved_.rdma_generation) {
      saved_.rdma_generation = nic.rdma->generation;
      scopes.insert(Scope::kRdmaDevice);
    }
    if (!scopes.empty()) {
      scopes.insert(Scope::kCongestionControl);
    }
    std::erase_if(saved_.settings,
                  [&](const auto& entry) { return scopes.contains(info_of(entry.first).scope); });
  }

  Plan read_and_plan() {
    Plan plan =
        planner_({saved_.app_table, saved_.last_values, saved_.unapplied, changed_, attempted_});
    saved_.app_table = plan.stale ? saved_.app_table : plan.app_table;
    return plan;
  }

  void record(const Originals& found) {
    if (!member_.desired.is_original && !plan_.stale) {
      record_originals(member_, found, state_);
    }
  }

  void note_readings() {
    if (plan_.stale) {
      return;
    }
    for (const Row& row : plan_.rows) {
      note_reading(saved_.settings[row.setting], row, kernel_.now());
      if (is_known(row.actual)) {
        const std::string actual = to_string(row.actual);
        if (std::exchange(saved_.last_values.try_emplace(row.setting, actual).first->second,
                          actual) != actual) {
          changed_.insert(row.setting);
        }
      }
    }
  }

  void note_if_configured() {
    const bool was_read = std::ranges::none_of(plan_.rows, [](const Row& row) {
      return is_lossless_core(row.setting) && row.counts && !is_known(row.actual);
    });
    const bool is_done = !contains(plan_.steps, true, &Step::may_interrupt);
    saved_.configured = saved_.configured || (!plan_.stale && was_read && is_done);
  }

  void schedule() {
    backing_off_ = attempted_;
    for (const auto& [setting, history] : saved_.settings) {
      if (!options_.ignore_backoff && kernel_.now() < next_write(history)) {
        backing_off_.insert(setting);
      }
    }
    const bool interrupts = contains(plan_.steps, true, &Step::may_interrupt);
    schedule_ = schedule_steps(
        plan_.steps, backing_off_,
        interrupts ? reason_to_wait(member_, saved_, kernel_, state_) : std::nullopt);
  }

  void judge(const Row& before, const Attempt& attempt) {
    const Row* const after = plan_.stale ? nullptr : find_row(plan_.rows, before.setting);
    const bool was_read = after != nullptr && is_known(after->actual);
    const bool is_right = was_read && after->status() == Status::kOk;
    if (was_read ? after->actual != before.actual || (is_right && attempt.wrote) : attempt.wrote) {
      visit_.report.settings.changes.push_back({before.setting, before.target, before.actual,
                                                was_read ? after->actual : before.desired,
                                                was_read});
    }

    if (visit_.stale || plan_.stale) {
      return;
    }

    SettingHistory& history = saved_.settings[before.setting];
    WriteOutcome outcome = WriteOutcome::kAccepted;
    history.failure.clear();
    if (!attempt.refusal.empty() && !is_right) {
      outcome = WriteOutcome::kRefused;
      history.failure = attempt.refusal;
    } else if (was_read && after->status() == Status::kDrift) {
      outcome = WriteOutcome::kDidNotStick;
      history.failure = "the write was accepted, but did not stick";
    } else if (history.was_right) {
      ++saved_.repairs;
      ++visit_.repairs;
    }
    visit_.failed_writes += outcome == WriteOutcome::kAccepted ? 0 : 1;
    if (!attempt.refusal.empty() && is_right) {
      visit_.report.warning =
          attempt.refusal + fmt::format("; yet {} now reads as desired", name_of(before.setting));
    }
    note_write(history, outcome, attempt.may_interrupt, kernel_.now());
  }

  void explain_drift(Row& row) {
    const SettingHistory& history = saved_.settings[row.setting];
    const auto wait = schedule_.waits.find(row.setting);
    const bool waits_for_another =
        wait != schedule_.waits.end() && !backing_off_.contains(row.setting);
    if (const std::optional<Condition> failure = failure_in(kernel_, history, plan_.other_owners)) {
      row.condition = *failure;
      if (!waits_for_another) {
        std::optional<Time>& next_attempt = visit_.report.settings.next_attempt;
        next_attempt = std::min(next_attempt.value_or(kNever), next_write(history));
      }
    } else if (waits_for_another) {
      row.condition = wait->second.condition;
    } else if (row.condition.reason.empty()) {
      row.condition.reason = "it differs from the profile";
    }
    visit_.waits_for_bond = visit_.waits_for_bond || (waits_for_another && wait->second.is_brief);
  }

  ReconcileResult conclude() {
    visit_.stale = visit_.stale || plan_.stale;
    if (visit_.stale) {
      visit_.report.condition = {Status::kPending, "it was renamed or removed while it was read",
                                 ""};
      return visit_;
    }
    for (Row& row : plan_.rows) {
      if (row.status() == Status::kDrift) {
        explain_drift(row);
      }
    }
    visit_.worth_rereading = plan_.worth_rereading;
    visit_.awaited = plan_.awaited;
    SettingsReport& settings = visit_.report.settings;
    settings.rows = std::move(plan_.rows);
    settings.unmanaged = std::move(plan_.unmanaged);
    settings.unread = std::move(plan_.unread);
    settings.steps = std::move(plan_.steps);
    settings.repairs = saved_.repairs;
    settings.other_owners = plan_.other_owners;
    return visit_;
  }

  Kernel& kernel_;
  StateDirectory& state_;
  const Member& member_;
  const Planner& planner_;
  const ReconcileOptions& options_;
  StateFile kept_;
  SavedState& saved_;
  Plan plan_;
  SettingSet changed_;
  SettingSet attempted_;
  SettingSet backing_off_;
  Schedule schedule_;
  ReconcileResult visit_;
};

}  // namespace

ReconcileResult reconcile_device(Kernel& kernel, StateDirectory& state, const Member& member,
                                 const Planner& planner, const ReconcileOptions& options) {
  return DeviceReconciler(kernel, state, member, planner, options).run();
}

}  // namespace rdma_qos
