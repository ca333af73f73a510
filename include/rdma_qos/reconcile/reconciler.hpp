#pragma once

#include "rdma_qos/host/udev_wait.hpp"
#include "rdma_qos/reconcile/device_reconciler.hpp"

namespace rdma_qos {

/// The host as every mode sees it: what is there, and one visit at a time to put it right.
class Reconciler {
 public:
  /// Throws std::runtime_error if there is no netlink to be had.
  Reconciler();

  /// With a gate, members that udev is still naming are `pending`.
  Result<Assignment> scan(const Profile& profile, UdevWait* gate = nullptr);
  ReconcileResult visit(const Member& member, const ReconcileOptions& options);
  ReconcileResult visit_host(const Profile& profile, const ReconcileOptions& options);

  InventoryScanner& scanner() { return scanner_; }
  StateDirectory& state() { return state_; }
  /// As of the last scan.
  const Topology& topology() const { return topology_; }

 private:
  ReconcileResult visit_locked(const Member& member, const Planner& planner,
                               const ReconcileOptions& options);

  StateDirectory state_;
  Kernel kernel_;
  InventoryScanner scanner_;
  Topology topology_;
  std::vector<Member> members_;
};

}  // namespace rdma_qos
