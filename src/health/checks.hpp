#pragma once

#include "rdma_qos/health/window.hpp"
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// The outcome of each check that could be made, `kOk` included.
using Outcomes = std::map<HealthCheck, HealthFinding>;

/// What the counters of a port are judged against.
struct TrafficContext {
  const Member& member;
  bool has_pfc = false;
  /// 0 if it is not known.
  Rate speed;
};

/// A finding starts with the window as a whole. One in `before` lasts while any part of the window
/// would raise it, so that it does not end just because good seconds dilute the bad ones.
Outcomes judge_traffic(const Window& window, const TrafficContext& port, const Outcomes& before);

HealthFinding judge_settings(const Member& member, const NicReport& report);

}  // namespace rdma_qos
