#include "reconcile/decide.hpp"
#include "reconcile/learn.hpp"
#include "reconcile/move.hpp"

namespace rdma_qos {
namespace {

/// A step may interrupt the link, take losslessness from a class, or re-mark live connections to a
/// class that will not be protected.
bool disturbs(const Step& step, const Plan& plan, const Member& member, const Usage& usage) {
  if (step.may_interrupt || !changes_path(step)) {
    return step.may_interrupt;
  }
  const SettingValues path = path_of(plan);
  const SettingValues after = path_of(plan, step.serves);
  if ((is_paused(path) && !is_paused(after)) ||
      (lossless_dscps(path) & ~lossless_dscps(after)).any()) {
    return true;
  }
  // Clearing the override leaves live connections as they are.
  const std::optional<Tos> forced = value_as<Tos>(value_in(after, Setting::kForceTos));
  if (!step.serves.contains(Setting::kForceTos) || !forced) {
    return false;
  }
  if (member.nic.is_vf() && !usage.other_ports.empty()) {
    const OtherPort& port = usage.other_ports.front();
    return !protects(port.view.path, *forced, *port.member);
  }
  return losslessness_of(path_of(plan, settings_served_by(plan)), path, member) !=
         Losslessness::kLossless;
}

/// To finish a move that has interrupted the link, or to take one back, leaves the port lossless.
bool ends_move(const Step& step, const History& history, const Policy& policy) {
  return policy.aim == Aim::kWayBack
             ? history.move.state == MoveState::kUnderWay
             : (step.is_part_of_move || changes_path(step)) &&
                   !history.move.admitted_goal.empty() &&
                   history.move.admitted_goal == goal_of_path(policy.member.desired);
}

bool is_repair(const Step& step, const History& history, const Policy& policy) {
  return policy.aim == Aim::kWayBack || history.has_reached(step.serves);
}

/// The table of `disruptive_changes`.
bool waits_for_quiet(const Step& step, const Plan& plan, const History& history,
                     const Policy& policy, const Usage& usage) {
  if (policy.disruptive_changes != DisruptiveChanges::kWhenIdle) {
    return policy.disruptive_changes == DisruptiveChanges::kWhenDown && usage.links.has_carrier;
  }
  return !is_repair(step, history, policy) ||
         std::ranges::any_of(step.serves, [&](Setting setting) {
           return is_contested(history_of(setting, plan, history, policy));
         });
}

Wait held(const std::string& holder, const std::string& until, const Policy& policy,
          bool is_change) {
  const bool restores = policy.member.desired.is_original;
  return {Wait::Kind::kHold,
          {Status::kPending,
           fmt::format("the change would disturb traffic, so {} holds it for {}",
                       policy.disruptive_changes == DisruptiveChanges::kWhenDown ? "when_down"
                                                                                 : "when_idle",
                       holder),
           fmt::format("{} when {}; rdma-qosd {} --now applies it at once",
                       restores ? "repeat this" : "the daemon applies it", until,
                       restores ? "--restore" : "--once"),
           // A port that has lost a setting is at fault, whatever keeps its repair waiting.
           is_change ? Cause::kHeld : Cause::kOther},
          holder};
}

/// The members of a bond bounce in turn. A dead one is waited for only so long.
std::optional<Wait> wait_for_bond(const History& history, const BondLinks& links, Time now) {
  const bool is_dead = links.recovering_peer.empty();
  const Time until = history.bond_wait_began.value_or(now) + Interruption::kTimeToRecover;
  if (is_dead && now >= until) {
    return std::nullopt;
  }
  return Wait{Wait::Kind::kBond,
              {Status::kPending,
               fmt::format("it waits until {}, in the same bond, has its link again{}",
                           is_dead ? links.dead_peer : links.recovering_peer,
                           is_dead ? ", or for 30 s; then the whole bond goes down" : "")},
              "",
              {is_dead ? until : kNever, {{Awaited::Kind::kBond, links.as_text()}}, true}};
}

}  // namespace

bool minds_users(const Step& step, const Plan& plan, const History& history, const Policy& policy,
                 const Usage& usage) {
  // Connections keep their class through a loss, so the map that was held still counts.
  const bool drops_held_class =
      history.move.state == MoveState::kHeld && policy.aim == Aim::kProfile &&
      step.serves.contains(Setting::kDscpMap) &&
      (lossless_dscps(path_in(history.move.from)) & ~lossless_dscps(path_of(plan, path_settings())))
          .any();
  return waits_for_quiet(step, plan, history, policy, usage) && !ends_move(step, history, policy) &&
         (drops_held_class || disturbs(step, plan, policy.member, usage));
}

std::optional<Wait> gate(const Step& step, const Plan& plan, const History& history,
                         const Policy& policy, const Usage& usage, Time now) {
  // Someone who asks by hand may try again.
  if (step.may_interrupt && history.rival.status == Status::kContested &&
      policy.asked_at == Time::min()) {
    return Wait{Wait::Kind::kRival, history.rival};
  }
  const BondLinks& links = usage.links;
  const bool needs_peer = step.may_interrupt && links.lacks_live_peer();
  if (minds_users(step, plan, history, policy, usage)) {
    const bool is_change = !is_repair(step, history, policy);
    // The override re-marks only the connections of its own RDMA device.
    const bool is_override = step.serves.contains(Setting::kForceTos);
    // A port that was never configured, as at boot, waits for neither its carrier nor its bond.
    if (policy.disruptive_changes == DisruptiveChanges::kWhenDown && history.configured &&
        !is_override) {
      return held("its carrier", "you take the link down", policy, is_change);
    }
    if (const Holder& holder = is_override ? usage.own_function : usage.wire) {
      Wait wait = held(holder.description, "the port is idle", policy, is_change);
      wait.revisit.awaited = {{Awaited::Kind::kIdle, holder.function}};
      return wait;
    }
    if (needs_peer && history.configured && links.recovering_peer.empty()) {
      Wait wait = held("the last link of the whole bond", links.dead_peer + " has its link again",
                       policy, is_change);
      wait.revisit.awaited = {{Awaited::Kind::kBond, links.as_text()}};
      return wait;
    }
  }
  return needs_peer ? wait_for_bond(history, links, now) : std::nullopt;
}

}  // namespace rdma_qos
