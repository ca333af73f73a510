#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "commands/probe/report.hpp"

// What two probes say to each other. Each message starts with a magic number, the version and its
// kind, and has the one size of its kind. Numbers are big-endian.
namespace rdma_qos::wire {

using Message = std::vector<std::uint8_t>;
using View = std::span<const std::uint8_t>;

enum class Kind : std::uint8_t {
  /// In rdma_cm's private data, both ways.
  kHello,
  /// The receiver has read its counters.
  kReady,
  kPing,
  kPong,
  kData,
  /// The receiver has room for `kDataPerCredit` more.
  kCredit,
  /// The sender has no more; the receiver answers with the same.
  kEnd,
  kSummary,
};

inline constexpr std::size_t kKinds = 8;
inline constexpr std::size_t kDataSize = std::size_t{32} * 1024;
inline constexpr unsigned kDataWindow = 32;
inline constexpr unsigned kDataPerCredit = 8;
inline constexpr unsigned kMostPings = 10'000;
/// 1 GiB.
inline constexpr unsigned kMostData = 32'768;

struct Hello {
  /// Chosen by the side that starts; it ties the second connection to the first.
  std::uint64_t token = 0;
  /// Where that side waits for the second connection.
  std::uint16_t return_port = 0;

  bool operator==(const Hello&) const = default;
};

struct Summary {
  ProbeEnd end;
  /// All zero from the receiver.
  ProbeTiming timing;

  bool operator==(const Summary&) const = default;
};

std::size_t size_of(Kind kind);
/// The header, and zeros.
Message blank(Kind kind);
Message encode(const Hello& hello);
Message encode(const Summary& summary);

/// Each is empty unless the bytes are just such a message of this version.
std::optional<Kind> kind_of(View message);
std::optional<Summary> decode_summary(View message);
/// rdma_cm pads private data, so bytes may follow.
std::optional<Hello> decode_hello(View private_data);

}  // namespace rdma_qos::wire
