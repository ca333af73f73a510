#pragma once

#include <vector>

#include "rdma_qos/drivers/driver.hpp"

namespace rdma_qos {

struct MtuSnapshot {
  /// The port, and then the bonds and VLANs above it that the group names.
  std::vector<LinkState> stack;
  std::vector<LinkState> bond_peers;
};

/// The name under which the MTU of a bond or VLAN is among a port's originals.
std::string mtu_particular(int link_index);

Reading<MtuSnapshot> read_mtu(const Survey& survey, const Member& member);
void plan_mtu(const Reading<MtuSnapshot>& snapshot, PlanBuilder& plan);

}  // namespace rdma_qos
