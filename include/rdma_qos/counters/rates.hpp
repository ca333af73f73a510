#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/model/counters.hpp"

namespace rdma_qos {

/// In a second. Empty where it is not known, which is not the same as zero.
using PerSecond = std::optional<double>;

struct Rates {
  /// In the RDMA priority, outside it, and in all.
  BothWays<PerSecond> lossless_bits;
  BothWays<PerSecond> other_bits;
  BothWays<PerSecond> all_bits;
  /// For any priority, or the whole link.
  BothWays<PerSecond> pauses;
  BothWays<PerSecond> cnps;
  PerSecond ecn_marks;
  PerSecond discards;
  PerSecond out_of_sequence;
  PerSecond retransmissions;
  BothWays<PerSecond> rdma_packets;
};

/// Empty if any counter went back, because then the others' growth cannot be believed either.
std::optional<Rates> rates_between(const PortCounters& before, const PortCounters& after,
                                   Duration elapsed, std::optional<Priority> lossless);

/// Empty unless both are known.
PerSecond sum_of(const BothWays<PerSecond>& rates);

/// One row of --watch.
struct PortRates {
  enum class State {
    kUp,
    kDown,
    /// It has been read only once, or its counters have started again.
    kNew,
    kReset,
    /// It has left since the watch began, or the profile names it and it was never there.
    kGone,
    kMissing,
  };

  std::string name;
  std::string group;
  std::string rdma_device;
  std::optional<Priority> priority;
  State state = State::kUp;
  Rates rates;
};

std::string_view name_of(PortRates::State state);

struct WatchSample {
  std::chrono::system_clock::time_point time;
  std::vector<PortRates> ports;
};

}  // namespace rdma_qos
