#include "rdma_qos/model/counters.hpp"

#include <algorithm>
#include <vector>

namespace rdma_qos {
namespace {

std::vector<Counter*> each_counter(PortCounters& counters) {
  auto& [port, device] = counters;
  std::vector all{&port.all_discards,
                  &port.storm_warnings,
                  &port.storm_errors,
                  &port.frames_received,
                  &port.physical_errors,
                  &port.uncorrected_errors,
                  &port.wire_drops,
                  &device.requests,
                  &device.ecn_marks,
                  &device.adaptive_retransmissions,
                  &device.loss.packets_received,
                  &device.loss.out_of_sequence,
                  &device.loss.packets_sent,
                  &device.loss.retransmissions};
  for (auto* both : {&port.all_bytes, &port.global_pauses, &port.global_pause_microseconds,
                     &device.cnps, &device.bytes}) {
    all.insert(all.end(), {&both->received, &both->sent});
  }
  for (std::size_t priority = 0; priority < Priority::kCount; ++priority) {
    all.push_back(&port.discards[priority]);
    for (auto* both : {&port.bytes, &port.packets, &port.pauses, &port.pause_microseconds}) {
      all.insert(all.end(), {&both->received[priority], &both->sent[priority]});
    }
  }
  return all;
}

}  // namespace

Growth growth(PortCounters before, const PortCounters& after) {
  Growth grown{after};
  const std::vector<Counter*> earlier = each_counter(before);
  const std::vector<Counter*> later = each_counter(grown.counters);
  for (std::size_t index = 0; index < later.size(); ++index) {
    const Counter from = *earlier[index];
    Counter& to = *later[index];
    grown.saw_reset = grown.saw_reset || (to && to < from);
    to = from && to && to >= from ? Counter(*to - *from) : std::nullopt;
  }
  return grown;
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
