#pragma once

#include <array>
#include <vector>

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/host/rails.hpp"

namespace rdma_qos {

/// The rules and routes of one of our tables.
struct RoutingTable {
  std::vector<SourceRule> rules;
  std::vector<SubnetRoute> routes;
};

struct RailSnapshot {
  Rail rail;
  bool is_up = false;
  RoutingTable table;
  /// arp_ignore, arp_announce and rp_filter.
  std::array<std::uint64_t, 3> sysctls{};
};

Reading<std::vector<RailSnapshot>> read_source_routing(const ReadContext& context,
                                                       const Member& member);
void plan_source_routing(const Reading<std::vector<RailSnapshot>>& rails, PlanBuilder& plan);

/// For --restore: reads and plans the sysctls that source routing changed.
void plan_original_sysctls(PlanBuilder& plan);

/// What is ours in tables that none of these members wants any longer.
Reading<RoutingTable> read_leftover_routing(Kernel& kernel, const std::vector<Member>& members);
void plan_leftover_routing(const Reading<RoutingTable>& leftovers, PlanBuilder& plan);

}  // namespace rdma_qos
