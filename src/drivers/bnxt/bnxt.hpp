#pragma once

#include "rdma_qos/drivers/common/plan_builder.hpp"
#include "rdma_qos/model/dcqcn_table.hpp"

namespace rdma_qos {

DcqcnTable bnxt_dcqcn_table();

/// From the vendor driver's configfs, or else from debugfs. Comes after DCB: some firmware takes
/// only DSCPs that are in the table already.
void plan_bnxt_congestion(const ReadContext& context, PlanBuilder& plan);

}  // namespace rdma_qos
