#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// ConnectX-3.
Driver mlx4_driver() {
  const auto plan_port = [](const ReadContext& context, PlanBuilder& plan) {
    plan_pcp_only_dcb(context, "mlx4 stores DSCP entries but never uses them: it always trusts PCP",
                      plan);
  };
  return {.kernel_names = {"mlx4_core"},
          .rdma_stem = "mlx4",
          .vf_device_ids = {0x1002, 0x1004},
          .plan_port = plan_port};
}

}  // namespace rdma_qos
