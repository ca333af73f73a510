#include "rdma_qos/model/counters.hpp"

#include <algorithm>

namespace rdma_qos {
namespace {

CountersByPriority growth_by_priority(const CountersByPriority& before,
                                      const CountersByPriority& after) {
  CountersByPriority grown;
  std::ranges::transform(before, after, grown.begin(),
                         [](Counter from, Counter to) { return growth(from, to); });
  return grown;
}

}  // namespace

Counter growth(Counter before, Counter after) {
  return before && after && *after >= *before ? Counter(*after - *before) : std::nullopt;
}

LossCounters growth(const LossCounters& before, const LossCounters& after) {
  return {growth(before.packets_received, after.packets_received),
          growth(before.out_of_sequence, after.out_of_sequence),
          growth(before.packets_sent, after.packets_sent),
          growth(before.retransmissions, after.retransmissions)};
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

Counter total_of(const CountersByPriority& counters) {
  Counter total;
  for (const Counter counter : counters) {
    total = total_of(total, counter);
  }
  return total;
}

std::optional<Priority> busiest(const CountersByPriority& counters) {
  const auto* most = std::ranges::max_element(counters);
  if (most->value_or(0) == 0) {
    return std::nullopt;
  }
  return Priority(static_cast<unsigned>(most - counters.begin()));
}

}  // namespace rdma_qos
