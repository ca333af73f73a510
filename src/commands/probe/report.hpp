#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/model/counters.hpp"
#include "rdma_qos/model/health.hpp"
#include "rdma_qos/model/json.hpp"
#include "rdma_qos/model/report.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {

/// With this many, each of 16 equal paths gets one with a probability above 99%.
inline constexpr unsigned kSurveyFlows = 128;
inline constexpr unsigned kMostPartners = 3;

/// Why a connection proves nothing about its class. The numbers go over the wire.
enum class Unjudged : std::uint8_t { kNoGroup, kRdmaKept, kRoceV1, kOverrideUnknown, kOwnPort };

/// What a port's group asks of the fabric.
struct Wanted {
  std::optional<Dscp> dscp;
  std::optional<Priority> priority;
  std::optional<Dscp> cnp_dscp;
  double max_loss = HealthLimits::kMaxLoss;
  /// False where the profile turns it off for RDMA's priority.
  bool ecn = true;
  bool pfc = true;

  /// One or two packets say nothing about a rate, and a rack has thousands of chances to lose one.
  bool is_too_lossy(std::uint64_t lost, std::uint64_t sent) const {
    return lost > 2 && static_cast<double>(lost) > max_loss * static_cast<double>(sent);
  }
  bool operator==(const Wanted&) const = default;
};

/// What one host saw of one connection.
struct ProbeEnd {
  std::string device;
  /// The class of the packets that this host sent.
  Tos tos;
  /// The driver's override chose it, not rdma_cm.
  bool forced = false;
  std::optional<Unjudged> unjudged;
  /// The priority in the VLAN's tag, where that decides and is not the profile's.
  std::optional<Priority> wrong_tag;
  Wanted wanted;
  /// How far they moved during the connected test.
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

/// What became of the datagrams of `kSurveyFlows` flows. A dead flow is in no other count.
struct Survey {
  /// As sent.
  Dscp dscp;
  unsigned dead_flows = 0;
  unsigned rewritten_flows = 0;
  Dscp rewritten_to;
  unsigned flows_without_ecn = 0;
  /// On these the CNPs' DSCP was dropped or rewritten.
  unsigned flows_without_cnps = 0;
  std::optional<Dscp> cnps_rewritten_to;
  /// The sender's RDMA MTU, and the largest that every flow carries.
  unsigned mtu = 0;
  unsigned passing_size = 0;
  /// Of that size, each sent once.
  std::uint64_t datagrams = 0;
  std::uint64_t lost = 0;

  bool operator==(const Survey&) const = default;
};

/// One connection. Its sender is the host that connected, and so chose the class.
struct ProbeDirection {
  std::string from;
  std::string to;
  ProbeEnd sender;
  ProbeEnd receiver;
  ProbeTiming timing;
  Survey survey;
};

/// One sender's part in congesting a receiver.
struct Load {
  Wanted wanted;
  std::uint64_t datagrams = 0;
  std::uint64_t lost = 0;
  std::uint64_t marked = 0;
  /// Those that the sender received for RDMA's priority.
  Counter pauses;

  bool is_lossy() const { return wanted.is_too_lossy(lost, datagrams); }
};

enum class Proof { kUnproven, kProved, kDisproved };

struct Congestion {
  std::vector<Load> loads;

  Proof lossless() const;
  Proof ecn() const;
  Proof pfc() const;
};

enum class ProbeCheck {
  kUnreachable,
  kClass,
  kDscpRewritten,
  kEcnCleared,
  kCnpLost,
  kPathMtu,
  kDeadPaths,
  kLoss,
  kLossyQueue,
  kNoEcnMarks,
};

/// A whole turn of congestion, and the part in it of a meeting's sender.
struct LoadedDirection {
  Congestion congestion;
  Load load;
};

/// All that passed between a port and one partner.
struct Meeting {
  /// The partner's name in the peers file, or else its address.
  std::string peer;
  std::string address;
  /// From this host, and to it. Empty if the probe did not get that far.
  std::optional<ProbeDirection> outbound;
  std::optional<ProbeDirection> inbound;
  std::optional<LoadedDirection> outbound_load;
  std::optional<LoadedDirection> inbound_load;
  /// Why it ended early, and what to do if the partner or the network may be why.
  std::string error;
  std::string advice;

  /// "node3 (192.0.2.3)".
  std::string partner() const;
};

struct PortProbe {
  std::string nic;
  std::string address;
  std::vector<Meeting> meetings;
  /// With --congest, this port's own turn as the receiver.
  std::optional<Congestion> congestion;
  /// Why a turn that it has a part in did not end.
  std::string congestion_error;
};

struct ProbeFinding {
  ProbeCheck check = ProbeCheck::kUnreachable;
  std::string reason;
  const Meeting* meeting = nullptr;
  /// The port has findings with all of its partners, so the fault is its own.
  bool fails = false;
};

std::vector<ProbeFinding> findings_of(const ProbeDirection& direction);
std::vector<ProbeFinding> findings_of(const Meeting& meeting);
std::vector<ProbeFinding> findings_of(const PortProbe& port);

Verdict verdict_of(const ProbeDirection& direction);
Verdict verdict_of(const std::vector<PortProbe>& ports);

std::string_view name_of(Proof proof);

/// Of a port with one meeting.
std::string pair_text(const PortProbe& port, const Pen& pen, bool is_verbose);
Json pair_as_json(const PortProbe& port);

/// Without `is_verbose`, the same on every sound host.
std::string rack_text(const std::vector<PortProbe>& ports, const Pen& pen, bool is_verbose);
Json rack_as_json(const std::vector<PortProbe>& ports);

}  // namespace rdma_qos
