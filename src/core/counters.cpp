#include "rdma_qos/core/counters.hpp"

#include <algorithm>

namespace rdma_qos {
namespace {

Counter counter_growth(Counter before, Counter after) {
  return before && after && *after >= *before ? Counter(*after - *before) : std::nullopt;
}

CountersByPriority growth_by_priority(const CountersByPriority& before,
                                      const CountersByPriority& after) {
  CountersByPriority grown;
  std::ranges::transform(before, after, grown.begin(), counter_growth);
  return grown;
}

}  // namespace

LossCounters growth(const LossCounters& before, const LossCounters& after) {
  return {counter_growth(before.packets_received, after.packets_received),
          counter_growth(before.out_of_sequence, after.out_of_sequence),
          counter_growth(before.packets_sent, after.packets_sent),
          counter_growth(before.retransmissions, after.retransmissions)};
}

PriorityCounters growth(const PriorityCounters& before, const PriorityCounters& after) {
  return {growth_by_priority(before.packets_sent, after.packets_sent),
          growth_by_priority(before.packets_received, after.packets_received),
          growth_by_priority(before.pauses_sent, after.pauses_sent),
          growth_by_priority(before.pauses_received, after.pauses_received)};
}

Counter total_of(Counter first, Counter second) {
  return first || second ? Counter(first.value_or(0) + second.value_or(0)) : std::nullopt;
}

std::optional<Priority> busiest(const CountersByPriority& counters) {
  const auto* most = std::ranges::max_element(counters);
  if (most->value_or(0) == 0) {
    return std::nullopt;
  }
  return Priority(static_cast<unsigned>(most - counters.begin()));
}

}  // namespace rdma_qos
