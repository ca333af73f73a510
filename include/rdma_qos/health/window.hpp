#pragma once

#include <deque>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/model/counters.hpp"
#include "rdma_qos/model/health.hpp"

namespace rdma_qos {

/// What the checks need of a port's counters. Pauses are those of the RDMA priority, or global.
enum class Count {
  kFramesReceived,
  kPhysicalErrors,
  kLosslessDiscards,
  kAllDiscards,
  kRdmaPacketsReceived,
  kRdmaPacketsSent,
  kOutOfSequence,
  kRetransmissions,
  kPausesReceived,
  kPausesSent,
  kPausedMicrosecondsReceived,
  kPausedMicrosecondsSent,
  kStormWarnings,
  kStormErrors,
  kBytesReceived,
  kBytesSent,
  kLosslessBytesReceived,
  kLosslessBytesSent,
  kRdmaBytesReceived,
  kRdmaBytesSent,
  kUncorrectedErrors,
  kRdmaRequests,
  kEcnMarks,
  kCnpsReceived,
};

/// As in the journal and in JSON.
std::string_view name_of(Count count);

/// What the driver lacks is not there.
using Counts = std::map<Count, std::uint64_t>;

/// What keeps a port from dropping.
struct FlowControl {
  PrioritySet pfc;
  bool has_global_pause = false;

  bool is_on() const { return !pfc.empty() || has_global_pause; }
  bool operator==(const FlowControl&) const = default;
};

Counts counts_of(const PortCounters& counters, FlowControl flow_control,
                 std::optional<Priority> rdma);

/// How much the counters grew in one span of time.
struct Tally {
  Time end;
  Duration length{};
  Counts counts;

  double seconds() const { return std::chrono::duration<double>(length).count(); }
  std::optional<double> operator[](Count count) const;
  void add(const Tally& later);
};

/// The tallies of the last minute, or the one between two samples that are further apart.
class Window {
 public:
  /// Drops the tallies that are too old at `now`, and adds the newest.
  void advance(Time now, const std::optional<Tally>& newest);

  const std::deque<Tally>& tallies() const { return tallies_; }
  Tally total() const;

 private:
  std::deque<Tally> tallies_;
};

}  // namespace rdma_qos
