#pragma once

#include <vector>

#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {

struct MtuSnapshot {
  /// The port, and then the bonds and VLANs above it that the group names.
  std::vector<LinkState> stack;
  std::vector<LinkState> bond_peers;
};

Reading<MtuSnapshot> read_mtu(const ReadContext& context, const Member& member);
void plan_mtu(const Reading<MtuSnapshot>& snapshot, PlanBuilder& plan);

}  // namespace rdma_qos
