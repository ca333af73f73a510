#pragma once

#include "rdma_qos/host/udev_wait.hpp"
#include "rdma_qos/reconcile/visit.hpp"

namespace rdma_qos {

/// The host as every mode sees it: what is there, and one visit at a time to put it right.
class Reconciler {
 public:
  explicit Reconciler(Kernel& kernel, std::string state_path = kRunDirectory)
      : kernel_(kernel), state_(std::move(state_path)) {}

  /// With `udev`, members that it is still naming are `pending`.
  Result<Assignment> scan(const Profile& profile, UdevWait* udev = nullptr);

  /// Makes members of the devices that have been changed, which aim at their earlier values.
  Assignment aim_at_originals();

  /// A fault, even an exception, shows in this device's report and goes no further.
  ReconcileResult visit(const Member& member, ReconcileOptions options);

  Kernel& kernel() { return kernel_; }
  StateDirectory& state() { return state_; }
  /// As of the last scan.
  const Topology& topology() const { return topology_; }

 private:
  /// A port's path as this process last read it, for its VFs and the rest of its RoCE LAG.
  struct KnownPath {
    Member port;
    SettingValues path;
    SettingValues target;
    std::string held_by;
  };

  ReconcileResult visit_under_lock(const Member& member, const ReconcileOptions& options);
  UnreadyPort unready_port(const Member& member, Tos from, Tos to);

  Kernel& kernel_;
  StateDirectory state_;
  Topology topology_;
  std::vector<Member> members_;
  std::map<std::string, KnownPath> known_paths_;
};

}  // namespace rdma_qos
