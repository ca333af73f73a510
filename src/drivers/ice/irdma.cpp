#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/drivers/common/dcqcn.hpp"
#include "rdma_qos/drivers/common/rdma_cm.hpp"
#include "rdma_qos/drivers/ice/ice.hpp"

namespace rdma_qos {

void plan_irdma_congestion(const ReadContext& context, PlanBuilder& plan) {
  constexpr const char* kIrdmaConfigfs = "/sys/kernel/config/irdma";
  const Targets& targets = context.targets;
  const ReadError no_cnp = unsupported("irdma has no setting for the marking of CNPs");
  plan.compare<Dscp>(Setting::kCnpDscp, cnp_dscp_of(targets), no_cnp);
  plan.compare<Priority>(Setting::kCnpPriority, cnp_priority_of(targets), no_cnp);

  if (!context.nic.rdma || !path_exists(kIrdmaConfigfs)) {
    ReadError inbox = unsupported("the inbox irdma has no DCQCN setting, and leaves it off",
                                  "use Intel's own irdma driver");
    inbox.awaited = AwaitedPath{kIrdmaConfigfs, false};
    const ReadError gap = context.nic.rdma ? inbox : no_rdma_device();
    compare_device_ecn(gap, plan);
    plan_dcqcn(gap, {}, plan);
    return;
  }
  const std::string directory = fmt::format("{}/{}", kIrdmaConfigfs, context.nic.rdma->device);
  if (context.wants(targets.ecn)) {
    const std::string file = directory + "/roce_dcqcn_enable";
    const Result<std::vector<std::uint64_t>> enabled =
        read_numbers(context.kernel, {file}, directory);
    if (compare_device_ecn(
            enabled ? Reading<std::uint64_t>(enabled->front()) : read_error_of(enabled.error()),
            plan)) {
      const bool on = wants_device_ecn(targets);
      plan.add_step({.description = fmt::format("turn DCQCN {}", on ? "on" : "off"),
                     .action = WriteFiles{{{file, on ? "1" : "0"}}, directory},
                     .serves = {Setting::kEcnNp, Setting::kEcnRp}});
    }
  }
  const DcqcnFiles files{[&](const DcqcnParameter& parameter) {
                           return fmt::format("{}/{}", directory, parameter.name);
                         },
                         directory};
  plan_dcqcn(read_dcqcn(context, files), files, plan);
}

}  // namespace rdma_qos
