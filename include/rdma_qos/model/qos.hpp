#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/base/ranges.hpp"

namespace rdma_qos {

/// A number from 0 to Count - 1 that converts to no other kind of number.
template <typename Tag, unsigned Count>
class Bounded {
 public:
  static constexpr unsigned kCount = Count;

  constexpr Bounded() = default;
  /// For numbers known to be in range; outside input goes through `from`.
  constexpr explicit Bounded(unsigned value) : value_(static_cast<std::uint8_t>(value)) {
    if (value >= Count) {
      throw std::out_of_range("QoS value out of range");
    }
  }

  static constexpr std::optional<Bounded> from(std::uint64_t value) {
    return value < Count ? std::optional(Bounded(static_cast<unsigned>(value))) : std::nullopt;
  }

  static constexpr std::array<Bounded, Count> all() {
    std::array<Bounded, Count> values;
    for (unsigned value = 0; value < Count; ++value) {
      values[value] = Bounded(value);
    }
    return values;
  }

  constexpr unsigned value() const { return value_; }
  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this generates
  constexpr auto operator<=>(const Bounded&) const = default;

 private:
  std::uint8_t value_ = 0;
};

using Priority = Bounded<struct PriorityTag, 8>;
using Dscp = Bounded<struct DscpTag, 64>;
/// The whole IP type-of-service byte: a DSCP above two ECN bits.
using Tos = Bounded<struct TosTag, 256>;

constexpr Dscp default_dscp(Priority priority) {
  return Dscp(priority.value() * 8);
}
constexpr Priority default_priority(Dscp dscp) {
  return Priority(dscp.value() / 8);
}
constexpr Tos tos_of(Dscp dscp) {
  return Tos(dscp.value() * 4);
}
constexpr Dscp dscp_of(Tos tos) {
  return Dscp(tos.value() / 4);
}
constexpr unsigned ecn_bits(Tos tos) {
  return tos.value() % 4;
}

class PrioritySet {
 public:
  constexpr PrioritySet() = default;
  constexpr PrioritySet(std::initializer_list<Priority> priorities) {
    for (const Priority priority : priorities) {
      insert(priority);
    }
  }

  static constexpr PrioritySet from_mask(unsigned mask) {
    PrioritySet set;
    set.mask_ = static_cast<std::uint8_t>(mask);
    return set;
  }
  static constexpr PrioritySet all() { return from_mask(0xff); }

  constexpr std::uint8_t mask() const { return mask_; }
  constexpr bool empty() const { return mask_ == 0; }
  constexpr bool contains(Priority priority) const { return (mask_ >> priority.value() & 1) != 0; }
  constexpr void insert(Priority priority) { *this = *this | from_mask(1U << priority.value()); }
  std::vector<Priority> members() const;

  constexpr PrioritySet operator|(PrioritySet other) const {
    return from_mask(mask_ | other.mask_);
  }
  constexpr PrioritySet operator&(PrioritySet other) const {
    return from_mask(mask_ & other.mask_);
  }
  constexpr PrioritySet operator-(PrioritySet other) const {
    return from_mask(mask_ & ~unsigned{other.mask_});
  }
  bool operator==(const PrioritySet&) const = default;

 private:
  std::uint8_t mask_ = 0;
};

/// The priorities that a table by priority sends to one buffer or traffic class.
PrioritySet priorities_at(const std::array<std::uint8_t, Priority::kCount>& table,
                          std::size_t index);

/// A switch per priority. Priorities in neither set are left alone, or were not read.
struct PrioritySwitches {
  PrioritySet on;
  PrioritySet off;

  bool operator==(const PrioritySwitches&) const = default;
};

/// The priority of each DSCP, indexed by DSCP; empty where it is not mapped.
using DscpMap = std::array<std::optional<Priority>, Dscp::kCount>;

struct DscpRules {
  std::map<Dscp, Priority> pairs;
  /// The priority of every DSCP that is not in `pairs`.
  std::optional<Priority> others;

  /// DSCP / 8 where the rules are silent.
  Priority priority_of(Dscp dscp) const {
    const auto pair = pairs.find(dscp);
    return pair != pairs.end() ? pair->second : others.value_or(default_priority(dscp));
  }
  /// Only what the rules say.
  DscpMap listed() const;
  /// All 64.
  DscpMap whole() const;
  bool operator==(const DscpRules&) const = default;
};

struct TrafficMarking {
  Priority priority;
  Dscp dscp;

  bool operator==(const TrafficMarking&) const = default;
};

enum class Trust { kPcp, kDscp };
enum class RoceMode { kV1, kV2 };

/// "3,5", "0-7" or "none".
std::string to_string(PrioritySet priorities);

}  // namespace rdma_qos
