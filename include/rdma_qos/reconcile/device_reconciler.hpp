#pragma once

#include <functional>
#include <set>
#include <vector>

#include "rdma_qos/drivers/common/plan_builder.hpp"
#include "rdma_qos/reconcile/state_directory.hpp"

namespace rdma_qos {

/// How soon a device that waits for its bond is looked at again.
inline constexpr Duration kBondPoll = std::chrono::milliseconds(400);

struct ReconcileOptions {
  bool write = false;
  Depth depth = Depth::kManaged;
  /// Someone asked for this pass by hand, so writes that are backing off are tried too.
  bool ignore_backoff = false;

  /// Settings in these scopes were reset by something that is no owner, and start afresh.
  std::set<Scope> reset_scopes;
};

/// The outcome of looking at one device, and what calls for another look.
struct ReconcileResult {
  NicReport report;
  /// The device's names changed, so the host has to be scanned again.
  bool stale = false;
  bool waits_for_bond = false;
  bool worth_rereading = false;
  std::vector<AwaitedPath> awaited;
  /// Of this visit alone: settings put right again, and those whose write was refused or lost.
  unsigned repairs = 0;
  unsigned failed_writes = 0;
};

using Planner = std::function<Plan(const PriorState&)>;

/// Reads and plans; with `options.write`, runs the steps that may run now and reads again.
ReconcileResult reconcile_device(Kernel& kernel, StateDirectory& state, const Member& member,
                                 const Planner& planner, const ReconcileOptions& options);

}  // namespace rdma_qos
