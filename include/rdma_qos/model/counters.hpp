#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/model/qos.hpp"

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

template <typename T>
struct BothWays {
  T received{};
  T sent{};

  bool operator==(const BothWays&) const = default;
};

/// What an operator follows of an Ethernet port.
struct EthernetCounters {
  /// Some drivers give each priority the count of its whole queue, so these must not be added up.
  BothWays<CountersByPriority> bytes;
  BothWays<CountersByPriority> packets;
  BothWays<CountersByPriority> pauses;
  BothWays<CountersByPriority> pause_microseconds;
  /// Received packets for which there was no buffer.
  CountersByPriority discards;
  BothWays<Counter> all_bytes;
  BothWays<Counter> global_pauses;
  Counter all_discards;
  /// How often the port sent pause for most of its storm timeout, and for all of it.
  Counter storm_warnings;
  Counter storm_errors;
  Counter frames_received;
  /// Frames with a bad checksum, and what FEC could not correct.
  Counter physical_errors;
  /// The second part alone: bits or blocks, which come whatever the traffic.
  Counter uncorrected_errors;
  BothWays<Counter> global_pause_microseconds;
  /// Unlike the carrier, this stays when a driver rebuilds its queues.
  Counter wire_drops;

  bool operator==(const EthernetCounters&) const = default;
};

/// Likewise of an RDMA port.
struct RdmaCounters {
  LossCounters loss;
  /// Those received are the ones that the NIC acted on.
  BothWays<Counter> cnps;
  /// Received packets that a switch had marked.
  Counter ecn_marks;
  /// Resent on a timer, perhaps without any loss, so not among `loss`.
  Counter adaptive_retransmissions;
  BothWays<Counter> bytes;
  /// Reads and writes received by the queue pairs that `loss` covers, which DevX's are not among.
  Counter requests;
};

struct PortCounters {
  EthernetCounters ethernet;
  RdmaCounters rdma;
};

struct CounterReading {
  Time time;
  PortCounters counters;
};

struct Growth {
  /// Each is empty where either reading lacks it, or where it went back.
  PortCounters counters;
  /// One went back, so the others may have started again from zero too.
  bool saw_reset = false;
};

Growth growth(PortCounters before, const PortCounters& after);

/// The sum of those that there are.
Counter total_of(Counter first, Counter second);
Counter total_of(const CountersByPriority& counters);

/// The priority with the highest count, unless none has counted anything.
std::optional<Priority> busiest(const CountersByPriority& counters);

}  // namespace rdma_qos
