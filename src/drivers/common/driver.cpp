#include "rdma_qos/drivers/common/driver.hpp"

#include <algorithm>

#include "drivers/common/mtu.hpp"
#include "drivers/common/source_routing.hpp"
#include "rdma_qos/drivers/bnxt/bnxt.hpp"
#include "rdma_qos/drivers/common/rdma_cm.hpp"
#include "rdma_qos/drivers/generic/generic.hpp"
#include "rdma_qos/drivers/ice/ice.hpp"
#include "rdma_qos/drivers/mlx5/mlx5.hpp"

namespace rdma_qos {
namespace {

template <typename Range, typename T>
bool contains(const Range& range, const T& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

ReadError hypervisor_owns_port() {
  ReadError gap = unsupported("this is a VF, so its port belongs to the hypervisor",
                              "run rdma-qosd on the hypervisor too");
  gap.excused = true;
  return gap;
}

}  // namespace

const Driver& driver_for(const Nic& nic) {
  for (const Driver* driver :
       {&mlx5_driver(), &bnxt_driver(), &ice_driver(), &mlx4_driver(), &ionic_driver()}) {
    if (contains(driver->kernel_names, nic.function.driver)) {
      return *driver;
    }
  }
  return generic_driver();
}

Plan plan_member(Kernel& kernel, const Member& member, Depth depth, const PriorState& prior) {
  const Nic& nic = member.nic;
  const Driver& driver = driver_for(nic);
  const ReadContext context{kernel, nic, member.targets, depth};
  PlanBuilder builder(member, prior);

  // The ToS goes first: a connection keeps the one that it was made with.
  plan_rdma_cm(read_rdma_cm(context), builder);
  if (driver.plan_forced_tos != nullptr) {
    driver.plan_forced_tos(context, builder);
  } else {
    compare_forced_tos(
        unsupported("only NVIDIA's own mlx5 driver can override an application's ToS"), builder);
  }
  // The MTU goes before the buffers, whose thresholds depend on it.
  plan_mtu(read_mtu(context, member), builder);
  if (nic.is_vf()) {
    // Its port's settings are reported with its PF.
  } else if (contains(driver.vf_device_ids, nic.function.pci_device_id)) {
    plan_absent_port(hypervisor_owns_port(), builder);
  } else if (!nic.link) {
    plan_absent_port(
        pending("its network interface is not here", "it is configured when it arrives or returns"),
        builder);
  } else {
    driver.plan_port(context, builder);
  }

  plan_source_routing(read_source_routing(context, member), builder);
  plan_original_sysctls(builder);

  Plan plan = builder.take();
  plan.stale = plan.stale || !nic.still_has_names(kernel.route);
  return plan;
}

}  // namespace rdma_qos
