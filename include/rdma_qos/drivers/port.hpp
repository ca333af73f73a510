#pragma once

#include "rdma_qos/drivers/driver.hpp"

namespace rdma_qos {

/// What every driver with dcbnl shows of a port in the same way.
struct PortSnapshot {
  Reading<DcbState> dcb = Gap{};
  Reading<GlobalPause> pause = Gap{};
};

PortSnapshot read_port(const Survey& survey);

/// One part of the DCB state, which the kernel leaves out when the driver fails to read it.
template <typename T>
Reading<T> part_of(const Reading<DcbState>& dcb, std::optional<T> DcbState::*part) {
  if (!dcb) {
    return dcb.error();
  }
  if (const std::optional<T>& value = (*dcb).*part) {
    return *value;
  }
  return gap_for({EIO, "the driver gave no value"});
}

/// The table's DSCP entries.
Reading<DscpMap> listed_dscps(const Reading<DcbState>& dcb);
/// No driver reports trust: it is dscp exactly while DSCP entries are listed.
Reading<Trust> implied_trust(const Reading<DcbState>& dcb);

/// Plans PFC and global pause, in the order that lets both stick. Returns PFC's step, if any.
std::optional<std::size_t> plan_flow_control(const PortSnapshot& port, PlanBuilder& plan,
                                             std::vector<std::size_t> pfc_needs = {});
void plan_dcbx(const PortSnapshot& port, PlanBuilder& plan);

/// Gives `gap` as the reason for each ECN and CNP setting.
void plan_absent_congestion_control(const Gap& gap, PlanBuilder& plan);
/// Gives `gap` as the reason for every port setting.
void plan_absent_port(const Gap& gap, PlanBuilder& plan);

std::optional<Dscp> cnp_dscp_of(const Targets& targets);
std::optional<Priority> cnp_priority_of(const Targets& targets);
/// The listed DSCPs, and all others too if the profile gives them a priority.
DscpMap explicit_map_of(const DscpRules& rules);

}  // namespace rdma_qos
