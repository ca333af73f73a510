#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// HiSilicon's, as in Kunpeng servers.
Driver hns3_driver() {
  const auto plan_port = [](const ReadContext& context, PlanBuilder& plan) {
    plan_standard_dcb(context, plan, {.pfc_must_follow_classes = true, .refuses_zero_share = true});
  };
  return {.kernel_names = {"hns3"}, .rdma_stem = "hns", .plan_port = plan_port};
}

}  // namespace rdma_qos
