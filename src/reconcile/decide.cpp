#include "reconcile/decide.hpp"

#include "reconcile/learn.hpp"
#include "reconcile/move.hpp"

namespace rdma_qos {
namespace {

SettingSet settings_backing_off(const Plan& plan, const History& history, const Policy& policy,
                                Time now) {
  SettingSet settings;
  for (const Setting setting : settings_served_by(plan)) {
    const SettingHistory writes = history_of(setting, plan, history, policy);
    if (writes.last_write > policy.visit_began ||
        (writes.last_write > policy.asked_at && now < next_write(writes))) {
      settings.insert(setting);
    }
  }
  return settings;
}

Wait wait_for(const OtherPort& port) {
  const std::string name = port.member->nic.name();
  return {
      Wait::Kind::kOtherPort,
      {Status::kPending, fmt::format("it waits until {} is lossless for the new class", name),
       "see pfc and dscp_map of " + name, port.view.held_by.empty() ? Cause::kOther : Cause::kHeld},
      port.view.held_by};
}

/// The settings that would have their desired values after the steps that may run, or that only a
/// wait of the kinds given keeps from it.
SettingSet settings_written(const Plan& plan, const Decision& decision,
                            std::initializer_list<Wait::Kind> excused = {}) {
  SettingSet written = settings_served_by(plan);
  std::erase_if(written, [&](Setting setting) {
    return decision.waits.contains(setting) && !contains(excused, decision.waits.at(setting).kind);
  });
  return written;
}

/// Make before break: the settings that must not be written, because the rest of their move cannot.
std::map<Setting, Wait> waits_within_move(const Plan& plan, const History& history,
                                          const Member& port, const Decision& decision) {
  const SettingSet written = decision.peer_follows
                                 ? settings_written(plan, decision, {Wait::Kind::kOtherPort})
                                 : settings_written(plan, decision);
  const SettingSet undone = left_undone(plan, written);
  if (undone.empty()) {
    return {};
  }
  // A port that is lossy only by a loss during its hold is still to keep its old class.
  const bool has_lost_it = decision.keeps_old_class && history.move.state == MoveState::kHeld &&
                           losslessness_now(plan, port) != Losslessness::kLossless;
  const SettingValues before = has_lost_it ? path_in(history.move.from) : path_of(plan);
  const Harm harm = harm_between(before, path_of(plan, written), undone, false, port);
  if (harm == Harm::kNone || (decision.move_held_by.empty() && gives_up_losslessness(plan, port))) {
    return {};
  }
  const Setting cause = undone.contains(Setting::kPfc) ? Setting::kPfc : *undone.begin();
  Wait wait = decision.waits.contains(cause) ? decision.waits.at(cause)
                                             : Wait{.condition = {Status::kPending}};
  wait.kind = Wait::Kind::kRestOfMove;
  wait.condition.reason =
      fmt::format("it waits for {}, because by itself it would make traffic lossy", name_of(cause));
  std::map<Setting, Wait> waits;
  for (const Setting setting :
       harm == Harm::kLossy ? settings_moved_by(plan) : SettingSet{Setting::kGlobalPause}) {
    waits.emplace(setting, wait);
  }
  return waits;
}

/// Every reason for a step to wait, but for the gate's.
std::optional<Wait> wait_behind_others(const Step& step, const Plan& plan, const Decision& decision,
                                       const std::map<Setting, Wait>& within_move,
                                       const OtherPort* unready) {
  // A setting's steps run together or not at all, because half of a rewrite is worse than none.
  SettingSet involved = step.serves;
  for (const std::size_t need : step.needs) {
    involved.insert(plan.steps[need].serves.begin(), plan.steps[need].serves.end());
  }
  for (const Setting setting : involved) {
    if (decision.backing_off.contains(setting)) {
      return Wait{Wait::Kind::kBackoff,
                  {Status::kPending, fmt::format("it waits for {}", name_of(setting))}};
    }
    if (decision.waits.contains(setting)) {
      return decision.waits.at(setting);
    }
    if (within_move.contains(setting) && step.serves.contains(setting)) {
      return within_move.at(setting);
    }
  }
  // Where the port protects no class, rdma_cm's ToS can make nothing worse.
  const bool needs_port =
      unready != nullptr && sets_class(step) &&
      (step.serves.contains(Setting::kForceTos) || may_protect_a_class(*unready, plan));
  return needs_port ? std::optional(wait_for(*unready)) : std::nullopt;
}

}  // namespace

void Decision::stop(std::size_t index, const Step& step, const Wait& wait) {
  runnable[index] = false;
  for (const Setting setting : step.serves) {
    waits.emplace(setting, wait);
  }
  move_held_by = wait.kind == Wait::Kind::kHold && changes_path(step) ? wait.held_by : move_held_by;
}

Decision decide(const Plan& plan, const History& history, const Policy& policy, const Usage& usage,
                Time now) {
  Decision decision{.runnable = std::vector<bool>(plan.steps.size(), true),
                    .backing_off = settings_backing_off(plan, history, policy, now)};
  const OtherPort* const unready =
      policy.aim == Aim::kProfile ? unready_port(plan, usage.other_ports) : nullptr;
  decision.peer_follows =
      unready != nullptr && !policy.member.nic.is_vf() && !unready->view.is_blocked;
  std::map<Setting, Wait> within_move;
  const auto stop_those_that_wait = [&] {
    for (std::size_t index = 0; index < plan.steps.size();) {
      const Step& step = plan.steps[index];
      std::optional<Wait> wait;
      if (decision.runnable[index]) {
        wait = wait_behind_others(step, plan, decision, within_move, unready);
        wait = wait ? wait : gate(step, plan, history, policy, usage, now);
      }
      if (wait) {
        decision.stop(index, step, *wait);
      }
      // One that stops may stop an earlier one.
      index = wait ? 0 : index + 1;
    }
  };
  stop_those_that_wait();
  const SettingSet blocked = left_undone(
      plan, settings_written(plan, decision, {Wait::Kind::kOtherPort, Wait::Kind::kBond}));
  decision.is_blocked = !blocked.empty();
  decision.keeps_old_class = policy.aim == Aim::kProfile && !policy.member.desired.is_original &&
                             !history.has_reached(blocked);
  within_move = waits_within_move(plan, history, policy.member, decision);
  if (!within_move.empty()) {
    stop_those_that_wait();
  }
  return decision;
}

}  // namespace rdma_qos
