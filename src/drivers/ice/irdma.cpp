#include <fmt/format.h>

#include "drivers/ice/ice.hpp"
#include "rdma_qos/drivers/common/dcqcn.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

void plan_irdma_congestion(const ReadContext& context, PlanBuilder& plan) {
  const Desired& desired = context.desired;
  plan.lack({Setting::kCnpDscp, Setting::kCnpPriority},
            unsupported("irdma has no setting for the marking of CNPs"));
  if (!context.nic.rdma || !context.kernel.exists(kIrdmaConfigfs)) {
    const ReadError inbox = unsupported_without(
        kIrdmaConfigfs, "the inbox irdma has no DCQCN setting, and leaves it off",
        "use Intel's own irdma driver");
    plan.lack(settings_in({Scope::kCongestionControl}),
              context.nic.rdma ? inbox : no_rdma_device());
    return;
  }
  const std::string directory = fmt::format("{}/{}", kIrdmaConfigfs, context.nic.rdma->device);
  if (context.wants(Setting::kEcnRp)) {
    const std::string file = directory + "/roce_dcqcn_enable";
    const auto enabled = reading_of(context.kernel, read_numbers(context, {file}, directory));
    if (compare_device_ecn(enabled.transform([](const auto& numbers) { return numbers.front(); }),
                           plan)) {
      const bool on = wants_device_ecn(desired);
      plan.add_step({.description = fmt::format("turn DCQCN {}", on ? "on" : "off"),
                     .action = WriteFiles{{{file, on ? "1" : "0"}}, directory},
                     .serves = {Setting::kEcnNp, Setting::kEcnRp}});
    }
  }
  const DcqcnFiles files{[&](const DcqcnParameter& parameter) {
                           return fmt::format("{}/{}", directory, parameter.name);
                         },
                         directory};
  plan_dcqcn(context, files, plan);
}

}  // namespace rdma_qos
