#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/model/qos.hpp"

namespace rdma_qos {

struct Rate {
  /// 0 is no limit.
  std::uint64_t kilobits_per_second = 0;

  bool operator==(const Rate&) const = default;
};

struct TrafficClass {
  PrioritySet priorities;
  /// Percent of the bandwidth that strict classes leave. Empty for a strict class.
  std::optional<unsigned> share;
  /// Empty where the profile leaves it alone, or a read shows none.
  std::optional<Rate> max_rate;
  /// The NIC schedules the class in its own way.
  bool vendor_scheduled = false;

  bool operator==(const TrafficClass&) const = default;
};

/// TC 0 first.
using TrafficClasses = std::vector<TrafficClass>;

struct Buffer {
  PrioritySet priorities;
  std::uint32_t bytes = 0;

  bool operator==(const Buffer&) const = default;
};

/// Congestion parameters of one driver, by name.
using DcqcnValues = std::map<std::string, std::uint64_t>;
using DcqcnByDriver = std::map<std::string, DcqcnValues>;

/// How long a port may send pause frames without a break before it stops.
struct StormTimeout {
  enum class Kind { kOff, kAuto, kAfter };

  Kind kind = Kind::kOff;
  /// Only for `kAfter`.
  std::chrono::milliseconds duration{};

  /// As ethtool has it: milliseconds, where 0 is off and 65535 auto.
  static StormTimeout from_number(std::uint64_t number);
  std::uint16_t number() const;

  bool operator==(const StormTimeout&) const = default;
};

/// In the largest unit that keeps it exact: "10Gbit", "25500Mbit", "64kbit"; or "off".
std::string to_string(Rate rate);
/// "off", "auto" or "100ms".
std::string to_string(StormTimeout timeout);

}  // namespace rdma_qos
