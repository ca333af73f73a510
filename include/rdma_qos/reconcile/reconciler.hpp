#pragma once

#include "rdma_qos/host/udev_wait.hpp"
#include "rdma_qos/reconcile/device_reconciler.hpp"

namespace rdma_qos {

/// The host as every mode sees it: what is there, and one visit at a time to put it right.
class Reconciler {
 public:
  explicit Reconciler(Kernel& kernel, std::string state_path = kRunDirectory)
      : kernel_(kernel), state_(std::move(state_path)) {}

  /// With `udev`, members that it is still naming are `pending`.
  Result<Assignment> scan(const Profile& profile, UdevWait* udev = nullptr);

  ReconcileResult visit(const Member& member, ReconcileOptions options);

  Kernel& kernel() { return kernel_; }
  StateDirectory& state() { return state_; }
  /// As of the last scan.
  const Topology& topology() const { return topology_; }

 private:
  Kernel& kernel_;
  StateDirectory state_;
  Topology topology_;
  std::vector<Member> members_;
};

}  // namespace rdma_qos
