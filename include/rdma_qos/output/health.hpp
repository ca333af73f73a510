#pragma once

#include "rdma_qos/base/log.hpp"
#include "rdma_qos/model/health.hpp"

namespace rdma_qos {

/// "eth3: no carrier".
std::string describe(const HealthFinding& finding);

/// The level and the worst finding, in at most 80 bytes with the line end. Gates hand it to a
/// shell, so it has nothing that one would act on.
std::string health_line(const Health& health);

/// Null if it has none with that check and subject.
const HealthFinding* same_finding_in(const Health& health, const HealthFinding& finding);

/// As the journal's RATES.
std::string rates_of(const Health& health, const std::string& nic);

/// One for each finding that has begun, changed its level or ended.
std::vector<LogEntry> health_entries(const Health& before, const Health& after, Time now);

}  // namespace rdma_qos
