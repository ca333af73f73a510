#pragma once

#include "rdma_qos/reconcile/visit.hpp"

namespace rdma_qos {

/// A function that keeps a port busy.
struct Holder {
  /// Its `id`; empty if the port is idle.
  std::string function;
  /// "python3 (pid 812) on roce0".
  std::string description;

  explicit operator bool() const { return !function.empty(); }
};

/// Looks at this function alone. One that cannot be looked into counts as busy.
Holder holder_of_function(const std::string& id, const Topology& topology, Kernel& kernel);

/// The first busy function on a port's wire: the port, its VFs, and the same for each other PF that
/// sends through it.
Holder holder_of_wire(const Nic& port, const Topology& topology, Kernel& kernel);

/// The links of a port and of the other members of its bond.
struct BondLinks {
  bool has_carrier = false;
  /// A member that we have just interrupted.
  std::string recovering_peer;
  /// A member without a link, if no other member has one.
  std::string dead_peer;

  bool lacks_live_peer() const { return has_carrier && !(recovering_peer + dead_peer).empty(); }
  std::string as_text() const {
    return fmt::format("{} {}/{}", has_carrier, recovering_peer, dead_peer);
  }
};

BondLinks links_around(const VisitContext& context);

/// What a decision needs to know of the host around a device.
struct Usage {
  /// These are looked up only for steps that `minds_users`.
  Holder wire;
  Holder own_function;
  /// Looked up only in a bond, or under `when_down`.
  BondLinks links;
  std::vector<OtherPort> other_ports;
};

}  // namespace rdma_qos
