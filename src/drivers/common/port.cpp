#include "rdma_qos/drivers/common/port.hpp"

#include "rdma_qos/drivers/common/app_table.hpp"
#include "rdma_qos/drivers/common/classes.hpp"
#include "rdma_qos/drivers/common/dcqcn.hpp"
#include "rdma_qos/drivers/common/flow_control.hpp"
#include "rdma_qos/kernel/dcbnl.hpp"
#include "rdma_qos/kernel/ethtool.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kDcbxParticular = "dcbx.flags";

/// The firmware takes no write once it has DCBX again, so this comes last.
void plan_handing_back(DcbxMode original, const Reading<std::string>& owner, PlanBuilder& plan) {
  if (plan.compare<std::string>(Setting::kDcbx, "firmware", owner)) {
    // mlx5 shows its firmware's turn by the lack of a flag, and gives it back for mode 0 alone.
    plan.add_closing_step({.description = "hand DCBX back to the firmware",
                           .action = SetDcbx{original.has_firmware_agent() ? original : DcbxMode{}},
                           .serves = {Setting::kDcbx}});
  }
}

template <typename Get>
auto read_if_offered(const ReadContext& context, Get get, const char* if_not) {
  const auto result = read_by_name(context.kernel.route, *context.nic.link, get);
  return result.failed_with(EOPNOTSUPP) ? unsupported(if_not) : reading_of(result);
}

}  // namespace

const SettingSet& dcb_settings() {
  static const SettingSet settings{
      Setting::kDcbx,        Setting::kTrust,          Setting::kDscpMap, Setting::kPfc,
      Setting::kCableLength, Setting::kTrafficClasses, Setting::kBuffers};
  return settings;
}

PortSnapshot read_port(const ReadContext& context) {
  const Targets& targets = context.targets;
  PortSnapshot port;
  if (context.wants(targets.trust) || targets.pfc || targets.host_dcbx || targets.cable_length ||
      targets.traffic_classes || targets.buffers || !targets.originals.empty()) {
    port.dcb = read_if_offered(context, get_dcb, "this interface has no DCB");
  }
  // A PFC write can turn pause off, and --restore has to know how it was.
  if (context.wants(targets.global_pause) || targets.buffers || targets.pfc) {
    port.pause = read_if_offered(context, get_global_pause, "this interface has no pause setting");
  }
  if (context.wants(targets.pfc_storm_timeout)) {
    port.storm_timeout = read_if_offered(context, get_storm_timeout,
                                         "this driver or firmware has no PFC storm prevention");
  }
  return port;
}

std::optional<Step> compare_dcbx(const PortSnapshot& port, PlanBuilder& plan) {
  const Reading<DcbxMode> mode = port.part(&DcbState::dcbx);
  const Reading<std::string> owner =
      mode ? Reading<std::string>(mode->host_owns() ? "host" : "firmware") : mode.error();
  if (const auto flags = plan.targets().originals.number(kDcbxParticular)) {
    plan_handing_back({static_cast<std::uint8_t>(*flags)}, owner, plan);
    return std::nullopt;
  }
  const std::optional<std::string> desired =
      plan.targets().host_dcbx ? std::optional<std::string>("host") : std::nullopt;
  if (!plan.compare(Setting::kDcbx, desired, owner)) {
    return std::nullopt;
  }
  plan.note(kDcbxParticular, mode->flags);
  return Step{.description = "take DCBX over from the firmware",
              .action = SetDcbx{{DcbxMode::kHost | DcbxMode::kIeee}},
              .serves = {Setting::kDcbx}};
}

void plan_absent_congestion_control(const ReadError& gap, PlanBuilder& plan) {
  compare_device_ecn(gap, plan);
  plan.compare<Dscp>(Setting::kCnpDscp, cnp_dscp_of(plan.targets()), gap);
  plan.compare<Priority>(Setting::kCnpPriority, cnp_priority_of(plan.targets()), gap);
  plan_dcqcn(gap, {}, plan);
}

void plan_absent_buffers(const ReadError& gap, PlanBuilder& plan) {
  plan.compare<std::uint64_t>(Setting::kCableLength, plan.targets().cable_length, gap);
  plan.compare<std::vector<Buffer>>(Setting::kBuffers, plan.targets().buffers, gap);
}

void plan_absent_port(const ReadError& gap, PlanBuilder& plan) {
  const PortSnapshot port{gap, gap, gap};
  compare_dcbx(port, plan);
  compare_dscp_entries(gap, plan);
  compare_flow_control(port, plan);
  compare_classes(port, layout_of(plan.targets().traffic_classes), "", plan);
  plan_storm_timeout(port, std::nullopt, plan);
  plan_absent_buffers(gap, plan);
  plan_absent_congestion_control(gap, plan);
}

std::optional<PrioritySwitches> ecn_of(const Targets& targets, Setting role) {
  return targets.originals.empty() ? targets.ecn : targets.originals.get<PrioritySwitches>(role);
}

std::optional<Dscp> cnp_dscp_of(const Targets& targets) {
  return targets.cnp ? std::optional(targets.cnp->dscp)
                     : targets.originals.get<Dscp>(Setting::kCnpDscp);
}

std::optional<Priority> cnp_priority_of(const Targets& targets) {
  return targets.cnp ? std::optional(targets.cnp->priority)
                     : targets.originals.get<Priority>(Setting::kCnpPriority);
}

bool wants_device_ecn(const Targets& targets) {
  return targets.ecn && (targets.rdma ? targets.ecn->on.contains(targets.rdma->priority)
                                      : !targets.ecn->on.empty());
}

bool compare_device_ecn(const Reading<std::uint64_t>& enabled, PlanBuilder& plan) {
  Reading<PrioritySwitches> actual = PrioritySwitches{};
  if (enabled) {
    (*enabled != 0 ? actual->on : actual->off) = PrioritySet::all();
  } else {
    actual = enabled.error();
  }
  const auto accepts = [&](const PrioritySwitches& switches) {
    return switches.on.empty() != wants_device_ecn(plan.targets());
  };
  plan.compare(Setting::kEcnNp, plan.targets().ecn, actual, accepts);
  return plan.compare(Setting::kEcnRp, plan.targets().ecn, actual, accepts);
}

}  // namespace rdma_qos
