#pragma once

#include <cstdint>
#include <vector>

#include "commands/probe/report.hpp"

namespace rdma_qos {

class Connection;

/// Times round trips, and then a stream. Each stops after a second, or at the protocol's limit.
ProbeTiming send_traffic(Connection& connection);
/// The other side of that.
void answer_traffic(Connection& connection);

/// Percentiles by nearest rank.
ProbeTiming timing_of(std::vector<std::uint64_t> round_trips_ns);

}  // namespace rdma_qos
