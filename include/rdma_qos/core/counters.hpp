#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "rdma_qos/core/qos.hpp"

namespace rdma_qos {

/// Empty where the driver has no such counter, which is not the same as zero.
using Counter = std::optional<std::uint64_t>;
using CountersByPriority = std::array<Counter, Priority::kCount>;

/// Of one RDMA port.
struct LossCounters {
  Counter packets_received;
  Counter out_of_sequence;
  Counter packets_sent;
  /// How often a sender had to go back, not how many packets it sent again.
  Counter retransmissions;

  bool operator==(const LossCounters&) const = default;
};

/// Of an Ethernet port, so of all its traffic.
struct PriorityCounters {
  CountersByPriority packets_sent;
  CountersByPriority packets_received;
  CountersByPriority pauses_sent;
  CountersByPriority pauses_received;

  bool operator==(const PriorityCounters&) const = default;
};

/// Empty where either reading is missing, or the counter was reset in between.
LossCounters growth(const LossCounters& before, const LossCounters& after);
PriorityCounters growth(const PriorityCounters& before, const PriorityCounters& after);

/// The sum of those that there are.
Counter total_of(Counter first, Counter second);

/// The priority with the highest count, unless none has counted anything.
std::optional<Priority> busiest(const CountersByPriority& counters);

}  // namespace rdma_qos
