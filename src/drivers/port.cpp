#include "rdma_qos/drivers/port.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "rdma_qos/kernel/dcbnl.hpp"
#include "rdma_qos/kernel/ethtool.hpp"

namespace rdma_qos {
namespace {

Reading<Value> pause_value(const Reading<GlobalPause>& pause) {
  if (!pause) {
    return pause.error();
  }
  if (pause->rx != pause->tx) {
    return Value(std::string(pause->rx ? "rx" : "tx"));
  }
  return Value(pause->rx);
}

std::optional<std::string> dcbx_target(const Targets& targets) {
  return targets.host_dcbx ? std::optional<std::string>("host") : std::nullopt;
}

}  // namespace

PortSnapshot read_port(const Survey& survey) {
  const Targets& targets = survey.targets;
  const Link& link = *survey.nic.link;
  PortSnapshot port;
  if (survey.wants(targets.trust) || targets.pfc || targets.host_dcbx) {
    const Result<DcbState> dcb = read_by_name(survey.kernel.route, link, get_dcb);
    port.dcb =
        dcb.failed_with(EOPNOTSUPP) ? unsupported("this interface has no DCB") : reading_of(dcb);
  }
  if (survey.wants(targets.global_pause)) {
    const Result<GlobalPause> pause = read_by_name(survey.kernel.route, link, get_global_pause);
    port.pause = pause.failed_with(EOPNOTSUPP) ? unsupported("this interface has no pause setting")
                                               : reading_of(pause);
  }
  return port;
}

Reading<DscpMap> listed_dscps(const Reading<DcbState>& dcb) {
  if (!dcb) {
    return dcb.error();
  }
  DscpMap map;
  for (const AppEntry& entry : dcb->apps) {
    // The newest entry comes first, and is the one in force.
    if (entry.selector == AppEntry::Selector::kDscp && entry.protocol < map.size() &&
        !map[entry.protocol]) {
      map[entry.protocol] = Priority::from(entry.priority);
    }
  }
  return map;
}

Reading<Trust> implied_trust(const Reading<DcbState>& dcb) {
  const Reading<DscpMap> map = listed_dscps(dcb);
  if (!map) {
    return map.error();
  }
  return *map == DscpMap{} ? Trust::kPcp : Trust::kDscp;
}

std::optional<std::size_t> plan_flow_control(const PortSnapshot& port, PlanBuilder& plan,
                                             std::vector<std::size_t> pfc_needs) {
  const Targets& targets = plan.targets();
  const std::optional<Value> pause =
      targets.global_pause ? std::optional(Value(*targets.global_pause)) : std::nullopt;
  const bool pause_differs = plan.compare(Setting::kGlobalPause, pause, pause_value(port.pause));
  const auto add_pause_step = [&](bool on, std::vector<std::size_t> needs) {
    plan.add_step({.description = fmt::format("turn global pause {}", on ? "on" : "off"),
                   .action = SetGlobalPause{{on, on, false}},
                   .serves = {Setting::kGlobalPause},
                   .needs = std::move(needs)});
  };
  // Drivers allow global pause or PFC, not both, so whichever is on its way out goes first.
  if (pause_differs && !*targets.global_pause) {
    add_pause_step(false, {});
  }
  std::optional<std::size_t> pfc_step;
  const Reading<Pfc> pfc = part_of(port.dcb, &DcbState::pfc);
  if (plan.compare(Setting::kPfc, targets.pfc,
                   pfc ? Reading<PrioritySet>(pfc->enabled) : pfc.error())) {
    Pfc changed = *pfc;
    changed.enabled = *targets.pfc;
    pfc_step =
        plan.add_step({.description = fmt::format("set pfc to {}", to_string(changed.enabled)),
                       .action = SetPfc{changed},
                       .serves = {Setting::kPfc},
                       .needs = std::move(pfc_needs),
                       .may_interrupt = true});
  }
  if (pause_differs && *targets.global_pause) {
    add_pause_step(true, pfc_step ? std::vector{*pfc_step} : std::vector<std::size_t>{});
  }
  return pfc_step;
}

void plan_dcbx(const PortSnapshot& port, PlanBuilder& plan) {
  const Reading<DcbxMode> mode = part_of(port.dcb, &DcbState::dcbx);
  const Reading<std::string> owner =
      mode ? Reading<std::string>(mode->host_owns() ? "host" : "firmware") : mode.error();
  if (plan.compare(Setting::kDcbx, dcbx_target(plan.targets()), owner)) {
    plan.add_step({.description = "take DCBX over from the firmware",
                   .action = SetDcbx{{DcbxMode::kHost | DcbxMode::kIeee}},
                   .serves = {Setting::kDcbx}});
  }
  if (mode && !mode->host_owns()) {
    plan.add_rival("firmware DCBX, which follows the switch", "set dcbx: host in the group");
  }
}

void plan_absent_congestion_control(const Gap& gap, PlanBuilder& plan) {
  const Targets& targets = plan.targets();
  plan.compare<PrioritySwitches>(Setting::kEcnNp, targets.ecn, gap);
  plan.compare<PrioritySwitches>(Setting::kEcnRp, targets.ecn, gap);
  plan.compare<Dscp>(Setting::kCnpDscp, cnp_dscp_of(targets), gap);
  plan.compare<Priority>(Setting::kCnpPriority, cnp_priority_of(targets), gap);
}

void plan_absent_port(const Gap& gap, PlanBuilder& plan) {
  const Targets& targets = plan.targets();
  plan.compare<Trust>(Setting::kTrust, targets.trust, gap);
  plan.compare<DscpMap>(
      Setting::kDscpMap,
      targets.dscp_map ? std::optional(explicit_map_of(*targets.dscp_map)) : std::nullopt, gap);
  plan_dcbx({gap, gap}, plan);
  plan_flow_control({gap, gap}, plan);
  plan_absent_congestion_control(gap, plan);
}

std::optional<Dscp> cnp_dscp_of(const Targets& targets) {
  return targets.cnp ? std::optional(targets.cnp->dscp) : std::nullopt;
}

std::optional<Priority> cnp_priority_of(const Targets& targets) {
  return targets.cnp ? std::optional(targets.cnp->priority) : std::nullopt;
}

DscpMap explicit_map_of(const DscpRules& rules) {
  DscpMap map;
  map.fill(rules.others);
  for (const auto& [dscp, priority] : rules.pairs) {
    map[dscp.value()] = priority;
  }
  return map;
}

}  // namespace rdma_qos
