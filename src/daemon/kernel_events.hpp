#pragma once

#include <map>
#include <set>
#include <string>

#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// What a batch of events gives reason to do. An event says nothing that is believed.
struct KernelChanges {
  /// The host's devices, names or relations may have changed.
  bool rescan = false;
  /// Events were lost, so anything may have happened.
  bool overrun = false;
  /// rdma_cm came or went, which resets its values on every device.
  bool rdma_cm_reloaded = false;
  /// A subnet came or went, or one of our rules or routes was deleted.
  bool routing_changed = false;
  std::set<int> changed_links;
  std::set<int> removed_links;
  /// By name, which is all that a DCB notification has.
  std::set<std::string> dcb_interfaces;
  /// The functions whose RDMA device was renamed, and those where it was registered or moved.
  std::set<std::string> renamed_functions;
  std::set<std::string> reset_functions;
};

/// Listens to links, DCB and RDMA devices, and drops what concerns no NIC, such as a pod's veth.
class KernelEvents {
 public:
  /// Throws std::runtime_error if it cannot subscribe.
  KernelEvents();

  std::vector<int> descriptors() const { return {route_.descriptor(), uevents_.descriptor()}; }
  /// Tells it which links matter.
  void watch(const Topology& topology, const Assignment& assignment);
  KernelChanges drain();

 private:
  void on_link(const NetlinkMessage& message, KernelChanges& changes) const;

  NetlinkSocket route_;
  NetlinkSocket uevents_;
  std::map<int, Link> watched_;
  std::set<std::string> awaited_names_;
};

}  // namespace rdma_qos
