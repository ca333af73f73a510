#pragma once

#include "rdma_qos/health/pcie.hpp"
#include "rdma_qos/health/window.hpp"
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// The outcome of each check that could be made, `kOk` included.
using Outcomes = std::map<HealthCheck, HealthFinding>;

/// What the counters of a port are judged against.
struct TrafficContext {
  const Member& member;
  bool has_flow_control = false;
  /// It has VFs whose counters cannot be read from here.
  bool has_hidden_vfs = false;
  /// 0 if it is not known.
  Rate speed;
};

/// A finding starts with the window as a whole. One in `before` lasts while any part of the window
/// would raise it, so that it does not end just because good seconds dilute the bad ones.
Outcomes judge_traffic(const Window& window, const TrafficContext& port, const Outcomes& before);

HealthFinding judge_settings(const Member& member, const NicReport& report, bool is_observing);

/// `peers` are the links of the group's other cards of the same model.
std::optional<HealthFinding> judge_pcie(const PciePath& path, const std::vector<PcieLink>& peers,
                                        Rate port_speed);

inline HealthFinding fails_if(bool is_bad, HealthCheck check, std::string reason) {
  return {check, is_bad ? HealthLevel::kFail : HealthLevel::kOk, Fault::kNode, std::move(reason)};
}

PortHealth identity_of(const Nic& nic, const std::string& group);

}  // namespace rdma_qos
