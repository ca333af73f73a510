#include "rdma_qos/drivers/generic.hpp"

#include <fmt/core.h>

#include "rdma_qos/drivers/port.hpp"
#include "rdma_qos/drivers/rdma_cm.hpp"

namespace rdma_qos {
namespace {

void plan_generic_rdma_device(const Survey& /*survey*/, PlanBuilder& plan) {
  compare_forced_tos(unsupported("only NVIDIA's own mlx5 driver can override an application's ToS"),
                     plan);
}

void plan_generic_port(const Survey& survey, PlanBuilder& plan) {
  const std::string& driver = survey.nic.function.driver;
  plan_absent_port(
      unsupported(
          driver.empty()
              ? "a software interface has no such setting"
              : fmt::format("rdma-qosd does not know the order of writes that {} needs", driver)),
      plan);
}

}  // namespace

const Driver& generic_driver() {
  static const Driver driver{{}, {}, plan_generic_rdma_device, plan_generic_port};
  return driver;
}

}  // namespace rdma_qos
