#pragma once

#include <chrono>

#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// The steps that are needed. Drivers allow global pause or PFC, not both, so whichever is on its
/// way out has to go first.
struct FlowControlSteps {
  std::optional<Step> pause_off;
  std::optional<Step> pfc;
  std::optional<Step> pause_on;
};

FlowControlSteps compare_flow_control(const PortSnapshot& port, PlanBuilder& plan);

struct StormLimits {
  std::chrono::milliseconds least;
  std::chrono::milliseconds most;
  /// What `auto` reads back as.
  std::chrono::milliseconds automatic;
};

void plan_storm_timeout(const PortSnapshot& port, const std::optional<StormLimits>& limits,
                        PlanBuilder& plan);

}  // namespace rdma_qos
