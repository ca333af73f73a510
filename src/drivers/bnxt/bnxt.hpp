#pragma once

#include "rdma_qos/drivers/common/plan_builder.hpp"
#include "rdma_qos/model/dcqcn_table.hpp"

namespace rdma_qos {

/// Only Broadcom's own bnxt_re has this.
inline constexpr const char* kBnxtConfigfs = "/sys/kernel/config/bnxt_re";

DcqcnTable bnxt_dcqcn_table();

/// From the vendor driver's configfs, or else from debugfs. Comes after DCB: some firmware takes
/// only DSCPs that are in the table already.
/// `table` is what the kernel lists, oldest first, after the steps in `chain`.
void plan_bnxt_congestion(const ReadContext& context, const std::vector<AppEntry>& table,
                          StepChain& chain, PlanBuilder& plan);

}  // namespace rdma_qos
