#pragma once

#include "rdma_qos/reconcile/history.hpp"
#include "reconcile/decide.hpp"
#include "reconcile/rdma_path.hpp"

namespace rdma_qos {

// A move takes a lossless port's RDMA traffic to another class or priority. It is made whole, or
// not begun, or taken back.

/// Whether a step changes the path of new connections.
bool changes_path(const Step& step);

/// Whether a step may interrupt the link, takes losslessness from a class, or re-marks live
/// connections to a class that the port will not protect.
bool disturbs(const Step& step, const Plan& plan, const Member& port);

/// What has to be known of a port to put its path back.
Originals snapshot_of(const Plan& plan);
SettingValues path_in(const Originals& snapshot);

/// Unless the port is lossy already, puts the steps of the move in one run, with the class last.
void order_move(Plan& plan, const Member& port);

/// What a port aims at while its class has yet to change: lossless for the old class and for the
/// new. That can cost a second bounce, which only a RoCE LAG, with its one class, has to pay.
std::optional<Desired> waypoint_of(const Plan& plan, const Member& port);

/// The settings that must not be written, because the rest of their move cannot be.
std::map<Setting, Wait> waits_within_move(const Plan& plan, const Schedule& schedule,
                                          const Member& port);

/// What has to be remembered before these steps run; empty if they can make nothing worse.
std::optional<Move> move_begun_by(const Plan& plan, const Schedule& schedule, const Member& port);

/// What puts a port back that a move has left worse than it was; empty if it has not.
std::optional<Desired> way_back(const Move& move, const Plan& plan, const Member& port);

}  // namespace rdma_qos
