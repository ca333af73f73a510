#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// Marvell FastLinQ.
Driver qede_driver() {
  const auto plan_port = [](const ReadContext& context, PlanBuilder& plan) {
    plan_pcp_only_dcb(context,
                      "qede lists DSCP entries that its firmware has refused: it always trusts PCP",
                      plan);
  };
  return {.kernel_names = {"qede"}, .rdma_stem = "qedr", .plan_port = plan_port};
}

}  // namespace rdma_qos
