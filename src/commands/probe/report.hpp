#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rdma_qos/model/counters.hpp"
#include "rdma_qos/model/json.hpp"
#include "rdma_qos/model/report.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {

/// Why a connection's class cannot be compared with a profile. The numbers go over the wire.
enum class Unjudged : std::uint8_t { kNoGroup, kRdmaKept, kRoceV1, kOverrideUnknown };

/// What one host saw of one connection.
struct ProbeEnd {
  std::string device;
  /// The class of the packets that this host sent.
  Tos tos;
  /// The driver's override chose it, not rdma_cm.
  bool forced = false;
  /// At least one of these two is set.
  std::optional<Unjudged> unjudged;
  std::optional<Dscp> wanted_dscp;
  std::optional<Priority> wanted_priority;
  /// How far they moved during the test.
  EthernetCounters priorities;
  LossCounters loss;

  bool operator==(const ProbeEnd&) const = default;
};

/// What the connecting host timed.
struct ProbeTiming {
  std::uint64_t round_trips = 0;
  std::uint64_t p50_ns = 0;
  std::uint64_t p90_ns = 0;
  std::uint64_t p99_ns = 0;
  std::uint64_t max_ns = 0;
  std::uint64_t stream_bytes = 0;
  std::uint64_t stream_ns = 0;

  double bits_per_second() const;
  bool operator==(const ProbeTiming&) const = default;
};

/// One connection. Its sender is the host that connected, and so chose the class.
struct ProbeDirection {
  std::string from;
  std::string to;
  ProbeEnd sender;
  ProbeEnd receiver;
  ProbeTiming timing;
  /// Known only to the sender.
  std::string wrong_priority;
};

struct ProbeReport {
  /// From this host, and to it. Empty if the probe did not get that far.
  std::optional<ProbeDirection> outbound;
  std::optional<ProbeDirection> inbound;
  /// Why the probe ended early.
  std::string error;
};

Verdict verdict_of(const ProbeDirection& direction);
Verdict verdict_of(const ProbeReport& report);

/// The directions that were tested; the error is left to the caller.
std::string probe_text(const ProbeReport& report, const Pen& pen);
Json probe_as_json(const ProbeReport& report);

}  // namespace rdma_qos
