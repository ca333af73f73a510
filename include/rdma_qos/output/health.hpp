#pragma once

#include "rdma_qos/base/log.hpp"
#include "rdma_qos/model/health.hpp"

namespace rdma_qos {

/// "eth3: no carrier".
std::string describe(const HealthFinding& finding);

/// The level and the worst finding, in at most 80 bytes with the line end. Gates hand it to a
/// shell, so it has nothing that one would act on.
std::string health_line(const Health& health);

/// One for each finding that has begun, changed its level or ended.
std::vector<LogEntry> health_entries(const Health& before, const Health& after);

}  // namespace rdma_qos
