#include "reconcile/move.hpp"

#include <numeric>

#include "reconcile/restoration.hpp"

namespace rdma_qos {
namespace {

using enum Losslessness;

bool sets_class(const Step& step) {
  return step.serves.contains(Setting::kCmaRoceTos) || step.serves.contains(Setting::kForceTos);
}

bool is_paused(const SettingValues& path) {
  return value_as<GlobalPause>(value_in(path, Setting::kGlobalPause))
      .value_or(GlobalPause{})
      .is_on();
}

Losslessness losslessness_now(const Plan& plan, const Member& port) {
  const SettingValues path = path_of(plan);
  return losslessness_of(path, path, port);
}

/// --restore to values that were not lossless does not stop at a refusal, and is not taken back.
bool gives_up_losslessness(const Plan& plan, const Member& port) {
  return port.desired.is_original &&
         losslessness_of(path_of(plan, path_settings()), path_of(plan), port) != kLossless;
}

/// The settings of the path that are wrong or may be, and are not among `written`.
SettingSet left_undone(const Plan& plan, const SettingSet& written = {}) {
  SettingSet undone;
  for (const Row& row : plan.rows) {
    const bool is_in_doubt = is_known(row.actual) || row.status() == Status::kDrift ||
                             (row.status() == Status::kUnreadable && plan.worth_rereading);
    if (path_settings().contains(row.setting) && row.status() != Status::kOk && row.counts &&
        is_in_doubt && !written.contains(row.setting)) {
      undone.insert(row.setting);
    }
  }
  return undone;
}

enum class Harm { kNone, kNoFlowControl, kLossy };

Harm harm_between(const SettingValues& before, const SettingValues& after, const SettingSet& undone,
                  const Member& port) {
  // Some drivers make a queue lossless only with the PFC write that follows a change of classes.
  const bool is_on_lossy_queue =
      undone.contains(Setting::kPfc) &&
      value_in(before, Setting::kTrafficClasses) != value_in(after, Setting::kTrafficClasses);
  if (!undone.empty() && losslessness_of(before, before, port) != kLossy &&
      (losslessness_of(after, before, port) != kLossless || is_on_lossy_queue)) {
    return Harm::kLossy;
  }
  return undone.contains(Setting::kPfc) && is_paused(before) && !is_paused(after) &&
                 pfc_of(after).empty()
             ? Harm::kNoFlowControl
             : Harm::kNone;
}

/// The settings of the path, and those that the move's steps change on their way.
SettingSet settings_moved_by(const Plan& plan) {
  SettingSet settings = path_settings();
  for (const Step& step : plan.steps) {
    for (const Setting setting : {Setting::kTrafficClasses, Setting::kBuffers}) {
      if (step.is_part_of_move && step.serves.contains(setting)) {
        settings.insert(setting);
      }
    }
  }
  return settings;
}

}  // namespace

bool changes_path(const Step& step) {
  return std::holds_alternative<AddApps>(step.action) ||
         std::holds_alternative<DeleteApps>(step.action) ||
         std::ranges::any_of(step.serves,
                             [](Setting setting) { return path_settings().contains(setting); });
}

bool disturbs(const Step& step, const Plan& plan, const Member& port) {
  const SettingValues path = path_of(plan);
  const SettingValues after = path_of(plan, step.serves);
  if (step.may_interrupt || (is_paused(path) && !is_paused(after)) ||
      (lossless_dscps(path) & ~lossless_dscps(after)).any()) {
    return true;
  }
  SettingSet planned;
  for (const Step& each : plan.steps) {
    planned.insert(each.serves.begin(), each.serves.end());
  }
  // Clearing the override leaves live connections as they are.
  return step.serves.contains(Setting::kForceTos) && port.desired.get<Tos>(Setting::kForceTos) &&
         losslessness_of(path_of(plan, planned), path, port) != kLossless;
}

Originals snapshot_of(const Plan& plan) {
  Originals snapshot;
  // A driver's own knobs have a dot in their names. Of a link's, only its egress map is moved.
  for (const auto& [name, number] : plan.knobs) {
    if (name.starts_with("link.")
            ? name.find("egress") != std::string::npos
            : name.find('.') != std::string::npos || name == name_of(Setting::kVlanPriority)) {
      snapshot[name] = number;
    }
  }
  const SettingValues path = path_of(plan);
  for (const Setting setting : settings_moved_by(plan)) {
    const Row* const row = find_row(plan.rows, setting);
    add_original(snapshot, setting, row != nullptr ? row->actual : value_in(path, setting));
  }
  return snapshot;
}

SettingValues path_in(const Originals& snapshot) {
  SettingValues path{{Setting::kTrust, Trust::kPcp}};
  for (const SettingInfo& info : setting_table()) {
    if (const Value value = original_value(snapshot, info.id); is_known(value)) {
      path[info.id] = value;
    }
  }
  return path;
}

void order_move(Plan& plan, const Member& port) {
  std::vector<Step>& steps = plan.steps;
  const bool is_lossy = losslessness_now(plan, port) == kLossy;
  const auto forces = std::ranges::find(steps, SettingSet{Setting::kForceTos}, &Step::serves);
  std::size_t first = 0;
  for (std::size_t index = steps.size(); index-- > 0;) {
    Step& step = steps[index];
    step.is_part_of_move = step.is_part_of_move || (!is_lossy && changes_path(step));
    for (const std::size_t need : step.needs) {
      steps[need].is_part_of_move = steps[need].is_part_of_move || step.is_part_of_move;
    }
    first = step.is_part_of_move && !sets_class(step) ? index : first;
    // The override re-marks live connections, so even a lossy port gets it only after its PFC.
    if (is_lossy && forces != steps.end() && port.desired.is_lossless() && changes_path(step) &&
        !sets_class(step) && !step.serves.contains(Setting::kGlobalPause)) {
      forces->needs.push_back(index);
    }
  }
  std::vector<std::size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    if (steps[index].is_part_of_move) {
      return sets_class(steps[index]) ? 2 : 1;
    }
    return index < first ? 0 : steps[index].serves.contains(Setting::kForceTos) ? 4 : 3;
  });
  steps = transformed(order, [&](std::size_t index) {
    Step step = steps[index];
    for (std::size_t& need : step.needs) {
      need = static_cast<std::size_t>(std::ranges::find(order, need) - order.begin());
    }
    return step;
  });
}

std::optional<Desired> waypoint_of(const Plan& plan, const Member& port) {
  if (!port.rdma_conflict.empty() || !port.desired.rdma) {
    return std::nullopt;
  }
  const SettingValues path = path_of(plan);
  const SettingValues target = path_of(plan, path_settings());
  if (losslessness_of(path, path, port) != kLossless ||
      losslessness_of(target, path, port) != kLossless ||
      losslessness_of(with_class(target, *class_of(path)), path, port) == kLossless) {
    return std::nullopt;
  }
  if (port.other_ports.empty() && pfc_of(path) != pfc_of(target)) {
    return std::nullopt;
  }
  Desired waypoint = port.desired;
  if (waypoint.pfc()) {
    waypoint.values[Setting::kPfc] = *waypoint.pfc() | pfc_of(path);
  }
  if (std::optional<DscpRules> rules = waypoint.dscp_map()) {
    rules->pairs[dscp_of(*class_of(path))] =
        priority_of_class(path).value_or(waypoint.rdma->priority);
    waypoint.values[Setting::kDscpMap] = *rules;
  }
  return waypoint;
}

std::map<Setting, Wait> waits_within_move(const Plan& plan, const Schedule& schedule,
                                          const Member& port) {
  SettingSet written;
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    if (schedule.runnable[index]) {
      written.insert(plan.steps[index].serves.begin(), plan.steps[index].serves.end());
    }
  }
  const SettingSet undone = left_undone(plan, written);
  const Harm harm = harm_between(path_of(plan), path_of(plan, written), undone, port);
  if (harm == Harm::kNone) {
    return {};
  }
  const Setting cause = undone.contains(Setting::kPfc) ? Setting::kPfc : *undone.begin();
  Wait wait = schedule.waits.contains(cause) ? schedule.waits.at(cause) : Wait{{Status::kPending}};
  if (wait.condition.cause != Cause::kHeld && gives_up_losslessness(plan, port)) {
    return {};
  }
  wait.condition.reason =
      fmt::format("it waits for {}, because by itself it would make traffic lossy", name_of(cause));
  std::map<Setting, Wait> waits;
  for (const Setting setting :
       harm == Harm::kLossy ? settings_moved_by(plan) : SettingSet{Setting::kGlobalPause}) {
    if (written.contains(setting)) {
      waits.emplace(setting, wait);
    }
  }
  return waits;
}

std::optional<Move> move_begun_by(const Plan& plan, const Schedule& schedule, const Member& port) {
  const SettingValues path = path_of(plan);
  const bool is_lossless = losslessness_of(path, path, port) == kLossless;
  std::optional<Move> move;
  bool may_interrupt = false;
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    const Step& step = plan.steps[index];
    const bool ends_pause = is_paused(path) && pfc_of(path).empty() && port.desired.is_lossless() &&
                            step.serves.contains(Setting::kGlobalPause);
    may_interrupt = may_interrupt || (schedule.runnable[index] && step.may_interrupt);
    if (schedule.runnable[index] && (is_lossless ? step.is_part_of_move : ends_pause)) {
      move.emplace();
    }
  }
  if (!move || gives_up_losslessness(plan, port)) {
    return std::nullopt;
  }
  move->may_interrupt = may_interrupt;
  move->from = snapshot_of(plan);
  return move;
}

std::optional<Desired> way_back(const Move& move, const Plan& plan, const Member& port) {
  SettingValues before = path_in(move.from);
  SettingValues now = path_of(plan);
  if (const Row* const vlan = find_row(plan.rows, Setting::kVlanPriority); vlan != nullptr) {
    // The move began on a lossless port, so its tag was one of these.
    const std::vector<Priority> lossless = pfc_of(before).members();
    before[vlan->setting] = lossless.empty() ? Value() : Value(lossless.front());
  }
  if (const Row* const classes = find_row(plan.rows, Setting::kTrafficClasses);
      classes != nullptr && before.contains(Setting::kTrafficClasses)) {
    Originals read;
    add_original(read, classes->setting, classes->actual);
    now[classes->setting] = original_value(read, classes->setting);
  }
  const Harm harm =
      move.from.empty() ? Harm::kNone : harm_between(before, now, left_undone(plan), port);
  if (harm == Harm::kNone) {
    return std::nullopt;
  }
  Originals from;
  add_original(from, Setting::kGlobalPause, value_in(before, Setting::kGlobalPause));
  return desired_from(harm == Harm::kLossy ? move.from : from);
}

}  // namespace rdma_qos
