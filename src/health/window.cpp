#include "rdma_qos/health/window.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

std::string_view name_of(Count count) {
  return name_among<Count::kCnpsReceived>(
      count, "frames_rx", "physical_errors", "lossless_discards", "discards", "rdma_packets_rx",
      "rdma_packets_tx", "out_of_sequence", "retransmissions", "pauses_rx", "pauses_tx",
      "paused_us_rx", "paused_us_tx", "storm_warnings", "storm_errors", "bytes_rx", "bytes_tx",
      "lossless_bytes_rx", "lossless_bytes_tx", "rdma_bytes_rx", "rdma_bytes_tx",
      "uncorrected_errors", "rdma_requests_rx", "ecn_marks", "cnps_rx");
}

Counts counts_of(const PortCounters& counters, FlowControl flow_control,
                 std::optional<Priority> rdma) {
  const PrioritySet pfc = flow_control.pfc;
  const PrioritySet wanted = rdma ? PrioritySet{*rdma} : PrioritySet();
  // While a change is held, RDMA is still on a priority that the profile has left.
  const PrioritySet paused =
      (pfc & wanted).empty() && !pfc.empty() ? PrioritySet{pfc.members().front()} : pfc & wanted;
  const auto sum_over = [](PrioritySet priorities, const CountersByPriority& by_priority) {
    Counter sum;
    for (const Priority priority : priorities.members()) {
      sum = total_of(sum, by_priority[priority.value()]);
    }
    return sum;
  };
  const auto& [port, device] = counters;
  const bool is_global = pfc.empty() && flow_control.has_global_pause;
  const auto of_pause = [&](Counter global, const CountersByPriority& by_priority) {
    return is_global ? global : sum_over(paused, by_priority);
  };
  using enum Count;
  Counts counts;
  for (const auto& [count, counter] : std::initializer_list<std::pair<Count, Counter>>{
           {kFramesReceived, port.frames_received},
           {kPhysicalErrors, port.physical_errors},
           {kLosslessDiscards, is_global ? port.all_discards : sum_over(pfc, port.discards)},
           {kAllDiscards, port.all_discards},
           {kRdmaPacketsReceived, device.loss.packets_received},
           {kRdmaPacketsSent, device.loss.packets_sent},
           {kOutOfSequence, device.loss.out_of_sequence},
           {kRetransmissions, device.loss.retransmissions},
           {kPausesReceived, of_pause(port.global_pauses.received, port.pauses.received)},
           {kPausesSent, of_pause(port.global_pauses.sent, port.pauses.sent)},
           {kPausedMicrosecondsReceived,
            of_pause(port.global_pause_microseconds.received, port.pause_microseconds.received)},
           {kPausedMicrosecondsSent,
            of_pause(port.global_pause_microseconds.sent, port.pause_microseconds.sent)},
           {kStormWarnings, port.storm_warnings},
           {kStormErrors, port.storm_errors},
           {kBytesReceived, port.all_bytes.received},
           {kBytesSent, port.all_bytes.sent},
           {kLosslessBytesReceived, sum_over(pfc | wanted, port.bytes.received)},
           {kLosslessBytesSent, sum_over(pfc | wanted, port.bytes.sent)},
           {kRdmaBytesReceived, device.bytes.received},
           {kRdmaBytesSent, device.bytes.sent},
           {kUncorrectedErrors, port.uncorrected_errors},
           {kRdmaRequests, device.requests},
           {kEcnMarks, device.ecn_marks},
           {kCnpsReceived, device.cnps.received}}) {
    if (counter) {
      counts[count] = *counter;
    }
  }
  return counts;
}

std::optional<double> Tally::operator[](Count count) const {
  const auto found = counts.find(count);
  return found != counts.end() ? std::optional(static_cast<double>(found->second)) : std::nullopt;
}

void Tally::add(const Tally& later) {
  end = later.end;
  length += later.length;
  for (const auto& [count, value] : later.counts) {
    counts[count] += value;
  }
}

void Window::advance(Time now, const std::optional<Tally>& newest) {
  // Checks run a little late, and six of 10 s must still fit.
  constexpr Duration kOldest = std::chrono::seconds(64);
  // Shorter tallies are merged, which bounds their number.
  constexpr Duration kShortest = std::chrono::seconds(5);
  std::erase_if(tallies_, [&](const Tally& old) { return now - (old.end - old.length) > kOldest; });
  if (newest && !tallies_.empty() && tallies_.back().length < kShortest) {
    tallies_.back().add(*newest);
  } else if (newest) {
    tallies_.push_back(*newest);
  }
}

Tally Window::total() const {
  Tally total;
  for (const Tally& tally : tallies_) {
    total.add(tally);
  }
  return total;
}

}  // namespace rdma_qos
