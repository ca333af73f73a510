#include "rdma_qos/reconcile/visit.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/reconcile/other_owners.hpp"
#include "reconcile/act.hpp"
#include "reconcile/disruption.hpp"
#include "reconcile/learn.hpp"
#include "reconcile/move.hpp"
#include "reconcile/restoration.hpp"

namespace rdma_qos {
namespace {

/// One write can undo another setting, as a PFC change does global pause.
constexpr int kMostRounds = 3;

/// Until these have been read, nobody can tell whether a port has had its first bounce.
bool is_lossless_core(Setting setting) {
  return setting == Setting::kDcbx || setting == Setting::kTrust || setting == Setting::kDscpMap ||
         setting == Setting::kPfc;
}

/// What the profile asks of a setting. Drivers derive those that it leaves out from the classes.
std::string goal_of(const Desired& desired, Setting setting) {
  return desired.has(setting)
             ? to_string(desired.value(setting))
             : join(std::array{Setting::kDscpMap, Setting::kPfc, Setting::kCnpPriority}, "; ",
                    [&](Setting basis) { return to_string(desired.value(basis)); });
}

class DeviceReconciler {
 public:
  DeviceReconciler(const VisitContext& context, const Member& member,
                   const ReconcileOptions& options)
      : context_(context), member_(member), options_(options) {}

  ReconcileResult run() {
    visit_.report.warning = kept_.damage();
    if (options_.is_from_before_boot && saved_ == History{} && kept_.damage().empty()) {
      for (const SettingInfo& info : setting_table()) {
        saved_.reached[info.id] = goal_of(member_.desired, info.id);
      }
    }
    forget_what_was_reset();
    plan_ = read_and_plan();
    note_readings();
    for (int round = 0; !plan_.stale; ++round) {
      schedule();
      if (!options_.write || round == kMostRounds || !contains(schedule_.runnable, true)) {
        break;
      }
      write_and_read_back();
    }
    if (options_.write) {
      if (const std::optional<Desired> earlier = review_move()) {
        roll_back(*earlier);
      }
      note_if_configured();
      if (!plan_.stale && !saved_.move && !way_back({saved_.standing}, plan_, member_)) {
        saved_.standing = snapshot_of(plan_);
      }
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
                .settings = saved_.settings,
                .reached = saved_.reached};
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

  Plan plan_for(const Desired& desired) {
    Plan plan = context_.read_and_plan(
        desired, {saved_.app_table, saved_.last_values, saved_.unapplied, changed_, attempted_});
    saved_.app_table = plan.stale ? saved_.app_table : plan.app_table;
    return plan;
  }

  Plan read_and_plan() {
    Plan plan = plan_for(member_.desired);
    std::erase_if(saved_.reached, [&](const auto& entry) {
      return entry.second != goal_of(member_.desired, entry.first);
    });
    for (const Row& row : plan.rows) {
      if (row.status() == Status::kOk && !plan.stale && !member_.desired.is_original) {
        saved_.reached[row.setting] = goal_of(member_.desired, row.setting);
      }
    }
    visit_.path = path_of(plan);
    visit_.target_path = path_of(plan, path_settings());
    whole_way_ = {};
    lacks_waypoint_ = false;
    if (const std::optional<Desired> waypoint = waypoint_of(plan, member_)) {
      Plan first_part = plan_for(*waypoint);
      // Some drivers can be lossless for only one class.
      lacks_waypoint_ = std::ranges::any_of(first_part.rows, [&](const Row& row) {
        const Row* const last = find_row(plan.rows, row.setting);
        return row.status() == Status::kFailed && last != nullptr &&
               last->status() != Status::kFailed;
      });
      if (!lacks_waypoint_) {
        whole_way_ = std::exchange(plan, std::move(first_part));
      }
    }
    order_move(plan, member_);
    return plan;
  }

  std::map<Setting, Attempt> write(const Plan& plan, const Schedule& schedule) {
    const auto [attempts, was_cut_short] =
        run_steps(context_, member_, plan, schedule.runnable, kept_);
    visit_.stale = visit_.stale || was_cut_short;
    for (const auto& [setting, attempt] : attempts) {
      attempted_.insert(setting);
      if (attempt.refusal.empty()) {
        saved_.last_values[setting] = to_string(find_row(plan.rows, setting)->desired);
      }
    }
    return attempts;
  }

  void write_and_read_back() {
    record(originals_in(plan_, attempted_));
    for (std::size_t index = 0; index < plan_.steps.size(); ++index) {
      const Step& step = plan_.steps[index];
      if (schedule_.runnable[index] && (step.may_interrupt || changes_path(step))) {
        announce_cautions();
      }
    }
    if (!saved_.move) {
      saved_.move = move_begun_by(plan_, schedule_, member_);
    }
    const std::map<Setting, Attempt> attempts = write(plan_, schedule_);
    const Plan before = std::exchange(plan_, read_and_plan());
    record(side_effects_between(before, plan_));
    for (const auto& [setting, attempt] : attempts) {
      judge(*find_row(before.rows, setting), attempt);
    }
    note_readings();
  }

  void announce_cautions() {
    for (const std::string& caution : std::exchange(cautions_, {})) {
      if (announced_.insert(caution).second) {
        context_.announce({caution});
      }
    }
  }

  /// Forgets a move that is over. Returns the way back, if it has left the port worse than it was.
  std::optional<Desired> review_move() {
    const bool was_read =
        !visit_.stale && !plan_.stale &&
        (!plan_.worth_rereading || !contains(plan_.rows, Status::kUnreadable, &Row::status));
    if (!saved_.move || !was_read) {
      return std::nullopt;
    }
    std::optional<Desired> earlier = way_back(*saved_.move, plan_, member_);
    if (saved_.move->from.empty() ? std::ranges::none_of(plan_.steps, changes_path) : !earlier) {
      saved_.move.reset();
    }
    return earlier;
  }

  /// Nothing holds this back: the port is lossy, and by our own doing.
  void roll_back(const Desired& earlier) {
    context_.announce({"the change cannot be finished now, so the earlier values are put back"});
    kept_.save();
    SettingSet tried;
    bool has_interrupted = false;
    for (int round = 0; round < kMostRounds; ++round) {
      const Plan back = plan_for(earlier);
      const Schedule schedule = schedule_steps(back.steps, tried, nullptr);
      if (back.stale || !contains(schedule.runnable, true)) {
        break;
      }
      for (const auto& [setting, attempt] : write(back, schedule)) {
        tried.insert(setting);
        has_interrupted = has_interrupted || attempt.may_interrupt;
      }
    }
    const Plan before = std::exchange(plan_, read_and_plan());
    for (const Row& row : before.rows) {
      const Row* const after = find_row(plan_.rows, row.setting);
      if (tried.contains(row.setting) && after != nullptr && is_known(after->actual) &&
          after->actual != row.actual) {
        visit_.report.settings.changes.push_back(
            {row.setting, row.target, row.actual, after->actual});
      }
      SettingHistory& history = saved_.settings[row.setting];
      note_rollback(history, tried.contains(row.setting), has_interrupted);
      if (history.failure.empty()) {
        not_again_.erase(row.setting);
      }
    }
    note_readings();
    // If that did not help either, the only way left is forward.
    if (review_move()) {
      saved_.move->from.clear();
    }
    schedule();
  }

  void record(const Originals& found) {
    if (!member_.desired.is_original && !plan_.stale) {
      record_originals(member_, found, context_.state);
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

  /// The RDMA device's class waits until every other port that it sends through is ready for it.
  std::map<Setting, Wait> waits_for_other_ports() {
    const std::optional<Tos> from = class_of(visit_.path);
    const std::optional<Tos> to = class_of(visit_.target_path);
    const UnreadyPort port = from && to && visit_.path != visit_.target_path
                                 ? context_.unready_port(*from, *to)
                                 : UnreadyPort{};
    if (port.name.empty() || (lacks_waypoint_ && options_.now)) {
      return {};
    }
    Wait wait{{Status::kPending,
               fmt::format("it waits until {} is lossless for the new class", port.name),
               lacks_waypoint_ ? "this driver cannot be lossless for both classes; on a "
                                 "drained node, rdma-qosd --once --now"
                               : fmt::format("see pfc and dscp_map of {}", port.name),
               port.held_by.empty() ? Cause::kOther : Cause::kHeld}};
    wait.held_by = port.held_by;
    std::map<Setting, Wait> waits{{Setting::kForceTos, wait}};
    if (port.is_worth_waiting_for) {
      waits.emplace(Setting::kCmaRoceTos, wait);
    }
    return waits;
  }

  bool is_repair(const Step& step) {
    return !member_.desired.is_original && std::ranges::all_of(step.serves, [&](Setting setting) {
      return saved_.reached.contains(setting) && !is_contested(saved_.settings[setting]);
    });
  }

  void schedule() {
    backing_off_ = not_again_;
    for (const auto& [setting, history] : saved_.settings) {
      if (history.last_write > options_.asked_at && kernel_.now() < next_write(history)) {
        backing_off_.insert(setting);
      }
    }
    review_move();
    Disruption disruption(context_, member_, options_);
    if (!contains(plan_.steps, true, &Step::may_interrupt)) {
      saved_.bond_wait_began.reset();
    }
    const auto gate = [&](const Step& step) {
      const bool finishes_move = saved_.move && saved_.move->may_interrupt &&
                                 !saved_.move->from.empty() && changes_path(step);
      return disturbs(step, plan_, member_) && !finishes_move
                 ? disruption.reason_to_wait(step, is_repair(step), saved_)
                 : std::nullopt;
    };
    std::map<Setting, Wait> waits = waits_for_other_ports();
    schedule_ = schedule_steps(plan_.steps, backing_off_, gate, waits);
    waits.merge(waits_within_move(plan_, schedule_, member_));
    schedule_ = schedule_steps(plan_.steps, backing_off_, gate, waits);
    const bool is_wanted = options_.gives_all_cautions || contains(schedule_.runnable, true);
    cautions_ =
        is_wanted ? disruption.cautions(plan_, visit_.target_path) : std::vector<std::string>();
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

    // A waypoint that has been reached is no reason to stop.
    const bool has_new_goal = was_read && after->desired != before.desired &&
                              attempt.refusal.empty() && after->actual != before.actual;
    if (has_new_goal) {
      return;
    }
    not_again_.insert(before.setting);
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
    if (waits_for_another && !wait->second.held_by.empty()) {
      visit_.report.settings.held_by = wait->second.held_by;
    }
    if (waits_for_another && wait->second.may_be_over) {
      visit_.wait_may_be_over = wait->second.may_be_over;
      visit_.waits_briefly = wait->second.is_brief;
    }
  }

  /// The report gives the profile's values, and all the steps to them.
  void show_whole_way() {
    SettingSet beyond_waypoint;
    for (Row& row : plan_.rows) {
      const Row* const last = find_row(whole_way_.rows, row.setting);
      if (last != nullptr && std::exchange(row.desired, last->desired) != last->desired) {
        beyond_waypoint.insert(row.setting);
        if (row.status() == Status::kOk) {
          row.condition = {Status::kPending,
                           "it keeps the old class lossless until the ToS has changed", "",
                           visit_.report.settings.held_by.empty() ? Cause::kOther : Cause::kHeld};
        }
      }
    }
    std::ranges::copy_if(whole_way_.steps, std::back_inserter(plan_.steps), [&](const Step& step) {
      return std::ranges::any_of(
          step.serves, [&](Setting setting) { return beyond_waypoint.contains(setting); });
    });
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
    show_whole_way();
    visit_.report.warning = visit_.report.warning.empty() ? plan_.warning : visit_.report.warning;
    visit_.worth_rereading = plan_.worth_rereading;
    visit_.awaited = plan_.awaited;
    SettingsReport& settings = visit_.report.settings;
    settings.rows = std::move(plan_.rows);
    settings.unmanaged = std::move(plan_.unmanaged);
    settings.unread = std::move(plan_.unread);
    settings.short_buffer = plan_.short_buffer;
    settings.steps = std::move(plan_.steps);
    settings.cautions = std::move(cautions_);
    settings.cautions.insert(settings.cautions.end(), announced_.begin(), announced_.end());
    settings.repairs = saved_.repairs;
    settings.other_owners = plan_.other_owners;
    if (const Losslessness now = losslessness_of(visit_.path, visit_.path, member_);
        now != Losslessness::kUnknown) {
      settings.is_lossless = now == Losslessness::kLossless;
    }
    return visit_;
  }

  const VisitContext& context_;
  const Member& member_;
  const ReconcileOptions& options_;
  Kernel& kernel_ = context_.kernel;
  StateFile kept_{context_.state, member_.nic.id, kernel_.now()};
  History& saved_ = kept_.current();
  Plan plan_;
  /// Empty unless `plan_` leads only to a waypoint.
  Plan whole_way_;
  bool lacks_waypoint_ = false;
  SettingSet changed_;
  SettingSet attempted_;
  /// Those of them that are not written a second time in this visit.
  SettingSet not_again_;
  SettingSet backing_off_;
  std::vector<std::string> cautions_;
  std::set<std::string> announced_;
  Schedule schedule_;
  ReconcileResult visit_;
};

}  // namespace

ReconcileResult reconcile_device(const VisitContext& context, const Member& member,
                                 const ReconcileOptions& options) {
  return DeviceReconciler(context, member, options).run();
}

}  // namespace rdma_qos
