#pragma once

#include "reconcile/decide.hpp"
#include "reconcile/rdma_path.hpp"

namespace rdma_qos {

// A move takes a port's RDMA traffic to another class or priority. It is made whole, or not begun,
// or taken back. Everything here is a pure function of its arguments.

/// Whether a step changes the path of new connections, and whether it changes their class.
bool changes_path(const Step& step);
bool sets_class(const Step& step);

SettingSet settings_served_by(const Plan& plan);
/// The settings of the path, and those that the move's steps change on their way.
SettingSet settings_moved_by(const Plan& plan);
/// The settings of the path that are wrong or may be, and are not among `written`.
SettingSet left_undone(const Plan& plan, const SettingSet& written = {});

Losslessness losslessness_now(const Plan& plan, const Member& port);
/// --restore to values that were not lossless does not stop at a refusal, and is not taken back.
bool gives_up_losslessness(const Plan& plan, const Member& port);

enum class Harm { kNone, kNoFlowControl, kLossy };

/// What an unfinished move does to traffic.
Harm harm_between(const SettingValues& before, const SettingValues& after, const SettingSet& undone,
                  bool classes_changed, const Member& port);

/// Puts the steps of a move in one run, with the class last.
void order_move(Plan& plan, const Member& port);

/// What a port aims at first when its DSCP changes and its PFC does not: lossless for both classes.
std::optional<Desired> waypoint_of(const Plan& plan, const Member& port);

/// The first port that a device sends through and that is not yet lossless for its new class.
const OtherPort* unready_port(const Plan& plan, const std::vector<OtherPort>& ports);
/// The device's present class, or one that it can be given meanwhile.
bool may_protect_a_class(const OtherPort& port, const Plan& plan);

SettingValues path_in(const Originals& snapshot);

/// The state of a move as a step towards the profile is about to run.
Move begin_move(const History& history, const Step& step, const Plan& plan, const Member& port);

/// What makes a device whole on its old class, when its move has failed or it has lost something
/// while it waits. Empty if it is whole.
std::optional<Desired> way_back(const Move& move, const Plan& plan, const Decision& decision,
                                const Usage& usage, const Member& member);

/// The state of a move when no more steps can run. `is_waiting` says that it can go on in a moment.
Move settle_move(Move move, const Plan& plan, const Decision& decision, bool is_waiting,
                 const Member& port);

}  // namespace rdma_qos
