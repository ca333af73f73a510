#pragma once

#include "rdma_qos/host/topology.hpp"

namespace rdma_qos {

/// The RDMA connections of a port and of its VFs.
struct Connections {
  std::size_t count = 0;
  /// "python3 (pid 812)" or "the kernel's nvme_rdma".
  std::set<std::string> owners;
  /// Why a device's could not be counted.
  std::string doubt;
  /// By nldev index, for each device that has some: how many other queue pairs it has.
  std::map<std::uint32_t, std::uint64_t> other_pairs;

  bool may_exist() const { return count > 0 || !doubt.empty(); }
};

Connections connections_of(const Nic& port, const Topology& topology, Kernel& kernel);

/// Whether they are worth counting again. It costs no firmware command.
bool may_have_ended(const Connections& connections, Kernel& kernel);

/// "2 RDMA connections, of python3 (pid 812)".
std::string describe(const Connections& connections);

}  // namespace rdma_qos
