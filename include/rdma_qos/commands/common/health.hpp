#pragma once

#include "rdma_qos/health/monitor.hpp"
#include "rdma_qos/reconcile/engine.hpp"

namespace rdma_qos {

/// The daemon's verdict, or why there is no recent one. It reads no device.
Result<Health, HealthFinding> daemons_health();

struct SampledHost {
  Health health;
  Report report;
};

/// Makes a pass between two readings of the counters, 2 s apart, and adds the findings in `more`.
Result<SampledHost> sample_host(Kernel& kernel, const Profile& profile, EngineOptions pass,
                                const std::vector<HealthFinding>& more);

}  // namespace rdma_qos
