#pragma once

#include <functional>
#include <set>
#include <vector>

#include "rdma_qos/drivers/common/plan_builder.hpp"
#include "rdma_qos/reconcile/state_directory.hpp"

namespace rdma_qos {

struct ReconcileOptions {
  bool write = false;
  Depth depth = Depth::kManaged;
  /// When someone asked for this pass by hand. Writes from before then cause no backoff.
  Time asked_at = Time::min();
  /// Runs what `when_down` and `when_idle` would hold.
  bool now = false;
  /// Reads a device even while another process is writing to it.
  bool ignore_writer = false;
  /// The daemon gives them only for steps that it runs.
  bool gives_all_cautions = true;
  /// The profile was in force before this boot, so a device that has no history has lost it.
  bool is_from_before_boot = false;
  /// Settings in these scopes were reset by something that is no owner, and start afresh.
  std::set<Scope> reset_scopes;
  /// Called before each write.
  std::function<void(const NicReport&, const Notice&)> announce;
};

inline constexpr const char* kLockedReason = "another rdma-qosd process is changing it";

/// The outcome of looking at one device, and what calls for another look.
struct ReconcileResult {
  NicReport report;
  /// The device's names changed, so the host has to be scanned again.
  bool stale = false;
  /// Another process is writing to it, so it was not read.
  bool is_locked = false;
  /// For a wait whose end raises no event. It costs no firmware command.
  std::function<bool()> wait_may_be_over;
  /// That wait ends by itself, and soon.
  bool waits_briefly = false;
  bool worth_rereading = false;
  std::vector<AwaitedPath> awaited;
  /// The path of new connections as it is, and as the profile wants it.
  SettingValues path;
  SettingValues target_path;
  /// The path is not what this process last saw, which concerns those with this in `other_ports`.
  bool path_is_news = false;
  /// Of this visit alone: settings put right again, and those whose write was refused or lost.
  unsigned repairs = 0;
  unsigned failed_writes = 0;
};

struct UnreadyPort {
  /// Empty if there is none.
  std::string name;
  /// It may protect the present class.
  bool is_worth_waiting_for = false;
  std::string held_by;
};

/// What a visit needs of the host around its device.
struct VisitContext {
  Kernel& kernel;
  StateDirectory& state;
  const Topology& topology;
  std::function<Plan(const Desired&, const PriorState&)> read_and_plan;
  /// One of `other_ports` that is not yet lossless for the next class.
  std::function<UnreadyPort(Tos from, Tos to)> unready_port;
  std::function<void(const Notice&)> announce;
};

/// Reads and plans; with `options.write`, runs the steps that may run now and reads again.
ReconcileResult reconcile_device(const VisitContext& context, const Member& member,
                                 const ReconcileOptions& options);

}  // namespace rdma_qos
