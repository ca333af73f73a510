#pragma once

#include "rdma_qos/drivers/common/app_table.hpp"

namespace rdma_qos {

/// Only Intel's own irdma has this.
inline constexpr const char* kIrdmaConfigfs = "/sys/kernel/config/irdma";

/// One step for each entry, in an order that never empties the table unless it is to end empty.
std::vector<Step> ice_table_steps(const TableChange& change);

/// Reads and plans ECN and DCQCN, which only Intel's own irdma has, in configfs.
void plan_irdma_congestion(const ReadContext& context, PlanBuilder& plan);

}  // namespace rdma_qos
