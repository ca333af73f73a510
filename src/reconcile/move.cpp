#include "reconcile/move.hpp"

#include <numeric>

namespace rdma_qos {

using enum Losslessness;

bool changes_path(const Step& step) {
  return std::holds_alternative<AddApps>(step.action) ||
         std::holds_alternative<DeleteApps>(step.action) ||
         std::ranges::any_of(step.serves,
                             [](Setting setting) { return path_settings().contains(setting); });
}

bool sets_class(const Step& step) {
  return step.serves.contains(Setting::kCmaRoceTos) || step.serves.contains(Setting::kForceTos);
}

SettingSet settings_served_by(const Plan& plan) {
  SettingSet settings;
  for (const Step& step : plan.steps) {
    settings.insert(step.serves.begin(), step.serves.end());
  }
  return settings;
}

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

SettingSet left_undone(const Plan& plan, const SettingSet& written) {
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

Losslessness losslessness_now(const Plan& plan, const Member& port) {
  const SettingValues path = path_of(plan);
  return losslessness_of(path, path, port);
}

bool gives_up_losslessness(const Plan& plan, const Member& port) {
  return port.desired.is_original &&
         losslessness_of(path_of(plan, path_settings()), path_of(plan), port) != kLossless;
}

Harm harm_between(const SettingValues& before, const SettingValues& after, const SettingSet& undone,
                  bool classes_changed, const Member& port) {
  // Some drivers make a queue lossless only with the PFC write that follows a change of classes.
  const bool is_on_lossy_queue = undone.contains(Setting::kPfc) && classes_changed;
  if (!undone.empty() && losslessness_of(before, before, port) != kLossy &&
      (losslessness_of(after, before, port) != kLossless || is_on_lossy_queue)) {
    return Harm::kLossy;
  }
  return undone.contains(Setting::kPfc) && is_paused(before) && !is_paused(after) &&
                 pfc_of(after).empty()
             ? Harm::kNoFlowControl
             : Harm::kNone;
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
  std::optional<DscpRules> rules = port.desired.dscp_map();
  if (plan.steps.empty() || !port.rdma_conflict.empty() || !port.desired.rdma || !rules) {
    return std::nullopt;
  }
  const SettingValues path = path_of(plan);
  const SettingValues target = path_of(plan, path_settings());
  const std::optional<Tos> old_class = class_of(path);
  // To keep the old priority lossless too would cost a second bounce.
  if (!old_class || pfc_of(path) != pfc_of(target) || !protects(path, *old_class, port) ||
      losslessness_of(target, path, port) != kLossless ||
      losslessness_of(with_class(target, *old_class), path, port) == kLossless) {
    return std::nullopt;
  }
  rules->pairs[dscp_of(*old_class)] = priority_of_class(path).value_or(port.desired.rdma->priority);
  Desired waypoint = port.desired;
  waypoint.values[Setting::kDscpMap] = *rules;
  return waypoint;
}

bool may_protect_a_class(const OtherPort& port, const Plan& plan) {
  const std::optional<Tos> present = class_of(path_of(plan));
  return port.view.protected_class ||
         (present && losslessness_of(with_class(port.view.path, *present), port.view.path,
                                     *port.member) != kLossy);
}

const OtherPort* unready_port(const Plan& plan, const std::vector<OtherPort>& ports) {
  const std::optional<Tos> next =
      ports.empty() ? std::nullopt : class_of(path_of(plan, path_settings()));
  const auto found = std::ranges::find_if(ports, [&](const OtherPort& port) {
    const PortView& view = port.view;
    return next && !protects(view.path, *next, *port.member) &&
           (losslessness_of(with_class(view.target, *next), view.path, *port.member) == kLossless ||
            (!view.held_by.empty() && may_protect_a_class(port, plan)));
  });
  return found != ports.end() ? &*found : nullptr;
}

}  // namespace rdma_qos
