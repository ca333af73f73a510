#include "reconcile/learn.hpp"
#include "reconcile/move.hpp"
#include "reconcile/restoration.hpp"

namespace rdma_qos {
namespace {

Originals snapshot_of(const Plan& plan, const SettingSet& settings) {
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
  for (const Setting setting : settings) {
    const Row* const row = find_row(plan.rows, setting);
    add_original(snapshot, setting, row != nullptr ? row->actual : value_in(path, setting));
  }
  return snapshot;
}

/// What has become of the port since it was at rest.
Harm harm_since(const Move& move, const Plan& plan, const Member& port) {
  if (move.state == MoveState::kAtRest) {
    return Harm::kNone;
  }
  SettingValues before = path_in(move.from);
  if (find_row(plan.rows, Setting::kVlanPriority) != nullptr) {
    // If the port was lossless, its tag was one of these.
    const std::vector<Priority> lossless = pfc_of(before).members();
    before[Setting::kVlanPriority] = lossless.empty() ? Value() : Value(lossless.front());
  }
  constexpr Setting kClasses = Setting::kTrafficClasses;
  const bool classes_changed =
      move.state != MoveState::kHeld && before.contains(kClasses) &&
      before.at(kClasses) != original_value(snapshot_of(plan, {kClasses}), kClasses);
  const Harm harm = harm_between(before, path_of(plan), left_undone(plan), classes_changed, port);
  return harm != Harm::kLossy || losslessness_of(before, before, port) == Losslessness::kLossless
             ? harm
             : Harm::kNone;
}

/// Gives the port's class to whichever of rdma_cm's ToS and the override has none that it protects.
std::optional<Desired> class_meanwhile(const Plan& plan, const SettingValues& path,
                                       Tos protected_class, const Member& port) {
  Originals values;
  for (const Setting setting : {Setting::kCmaRoceTos, Setting::kForceTos}) {
    const Row* const row = find_row(plan.rows, setting);
    if (row == nullptr || !value_as<Tos>(row->desired) || !is_known(row->actual) ||
        value_in(path, setting) == Value(false)) {
      continue;
    }
    if (const std::optional<Tos> present = value_as<Tos>(row->actual);
        !present ||
        (present != protected_class && !lossless_dscps(path)[dscp_of(*present).value()])) {
      add_original(values, setting, protected_class);
    }
  }
  return values.empty() || !protects(path, protected_class, port)
             ? std::nullopt
             : std::optional(desired_from(values));
}

/// A port without RoCE of its own has no class, but its VFs have the profile's or the one before.
std::optional<Tos> protected_class_of(const Move& move, const Plan& plan, const Member& port) {
  const SettingValues path = path_of(plan);
  const std::optional<Tos> own = class_of(path);
  for (const std::optional<Tos> tos :
       {own, own ? std::nullopt : port.desired.tos(), move.protected_class}) {
    if (tos && protects(path, *tos, port)) {
      return tos;
    }
  }
  return std::nullopt;
}

}  // namespace

SettingValues path_in(const Originals& snapshot) {
  SettingValues path{{Setting::kTrust, Trust::kPcp}};
  for (const SettingInfo& info : setting_table()) {
    if (const Value value = original_value(snapshot, info.id); is_known(value)) {
      path[info.id] = value;
    }
  }
  return path;
}

Move begin_move(const History& history, const Step& step, const Plan& plan, const Member& port) {
  Move move = history.move;
  // A repair during a hold does not begin the change that is held.
  if ((!step.is_part_of_move && !changes_path(step)) || port.nic.is_vf() ||
      gives_up_losslessness(plan, port) ||
      (move.state == MoveState::kHeld && history.has_reached(step.serves))) {
    return move;
  }
  if (step.may_interrupt) {
    move.admitted_goal = goal_of_path(port.desired);
  }
  // On a lossy port, rdma_cm's ToS alone leaves nothing to finish or take back.
  if (move.state <= MoveState::kHeld && (step.is_part_of_move || !sets_class(step))) {
    if (harm_since(move, plan, port) == Harm::kNone) {
      move.from = snapshot_of(plan, settings_moved_by(plan));
    }
    move.state = MoveState::kUnderWay;
  }
  return move;
}

std::optional<Desired> way_back(const Move& move, const Plan& plan, const Decision& decision,
                                const Usage& usage, const Member& member) {
  // A stuck move goes forward again for as long as it may.
  const bool is_held = decision.keeps_old_class &&
                       (move.state == MoveState::kHeld || !decision.move_held_by.empty());
  const bool has_failed =
      move.state == MoveState::kUnderWay && !decision.runs_any() && !decision.peer_follows;
  const Harm harm = has_failed || is_held ? harm_since(move, plan, member) : Harm::kNone;
  if (harm == Harm::kLossy) {
    return desired_from(move.from);
  }
  if (harm == Harm::kNoFlowControl) {
    Originals pause;
    add_original(pause, Setting::kGlobalPause, original_value(move.from, Setting::kGlobalPause));
    return desired_from(pause);
  }
  if (is_held && move.state == MoveState::kHeld && move.protected_class) {
    SettingValues path = path_of(plan);
    path[Setting::kForceTos] = original_value(move.from, Setting::kForceTos);
    return class_meanwhile(plan, path, *move.protected_class, member);
  }
  const OtherPort* const port =
      decision.peer_follows ? nullptr : unready_port(plan, usage.other_ports);
  return port != nullptr && port->view.protected_class
             ? class_meanwhile(plan, port->view.at_rest, *port->view.protected_class, *port->member)
             : std::nullopt;
}

Move settle_move(Move move, const Plan& plan, const Decision& decision, bool is_waiting,
                 const Member& port) {
  if (plan.is_in_doubt() || port.nic.is_vf() || port.is_host()) {
    return move;
  }
  const bool is_held = decision.keeps_old_class;
  if (harm_since(move, plan, port) != Harm::kNone && (move.state != MoveState::kHeld || is_held)) {
    move.state = move.state == MoveState::kUnderWay && !is_waiting ? MoveState::kStuck : move.state;
    return move;
  }
  // After a firmware reset, some drivers take no PFC until they have their classes again.
  SettingSet settings = path_settings();
  settings.insert(Setting::kTrafficClasses);
  return {is_held ? MoveState::kHeld : MoveState::kAtRest, snapshot_of(plan, settings),
          protected_class_of(move, plan, port)};
}

}  // namespace rdma_qos
