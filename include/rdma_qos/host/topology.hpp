#pragma once

#include <vector>

#include "rdma_qos/host/nic.hpp"

namespace rdma_qos {

struct Topology {
  /// In order of `id`.
  std::vector<Nic> nics;
  /// Every bond and VLAN, also those with no port beneath them.
  std::vector<Link> uppers;
  /// As in `Inventory`.
  std::map<std::string, std::string> unreadable;
};

/// Whether a link stands for the ports beneath it.
bool is_upper(const Link& link);

/// Relates interfaces, RDMA devices, VFs, bonds and VLANs to each other.
Topology build_topology(const Inventory& inventory);

}  // namespace rdma_qos
