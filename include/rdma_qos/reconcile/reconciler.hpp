#pragma once

#include "rdma_qos/host/naming_gate.hpp"
#include "rdma_qos/reconcile/visit.hpp"

namespace rdma_qos {

/// The host as every mode sees it: what is there, and one visit at a time to put it right.
class Reconciler {
 public:
  /// Throws std::runtime_error if there is no netlink to be had.
  Reconciler();

  /// With a gate, members that udev is still naming are `pending`.
  Result<Assignment> scan(const Profile& profile, NamingGate* gate = nullptr);
  Visit visit(const Member& member, const VisitOptions& options);
  Visit visit_host(const Profile& profile, const VisitOptions& options);

  InventoryScanner& scanner() { return scanner_; }
  StateDirectory& state() { return state_; }
  /// As of the last scan.
  const Topology& topology() const { return topology_; }

 private:
  Visit visit_locked(const Member& member, const Planner& planner, const VisitOptions& options);

  StateDirectory state_;
  Kernel kernel_;
  InventoryScanner scanner_;
  Topology topology_;
  std::vector<Member> members_;
};

}  // namespace rdma_qos
