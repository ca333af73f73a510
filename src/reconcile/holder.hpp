#pragma once

#include "rdma_qos/host/topology.hpp"

namespace rdma_qos {

/// A function that keeps a port busy.
struct Holder {
  /// Its `id`; empty if the port is idle.
  std::string function;
  /// "python3 (pid 812) on mlx5_0".
  std::string description;

  explicit operator bool() const { return !function.empty(); }
  bool operator==(const Holder&) const = default;
};

/// Looks at this function alone. One that cannot be looked into counts as busy.
Holder holder_of_function(const std::string& id, const Topology& topology, Kernel& kernel);

/// The first busy function on a port's wire: the port, its VFs, and the same for each other PF that
/// sends through it.
Holder holder_of_wire(const Nic& port, const Topology& topology, Kernel& kernel);

}  // namespace rdma_qos
