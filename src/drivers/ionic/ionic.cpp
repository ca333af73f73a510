#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// AMD Pensando, and so Pollara.
Driver ionic_driver() {
  const auto plan_port = [](const ReadContext& /*context*/, PlanBuilder& plan) {
    lack_port(unsupported("AMD Pollara takes its QoS only from nicctl, and ignores the driver's",
                          "set it with nicctl, and list trust, dscp_map and pfc under optional"),
              plan);
  };
  return {.kernel_names = {"ionic"}, .vf_device_ids = {0x1003}, .plan_port = plan_port};
}

}  // namespace rdma_qos
