#pragma once

#include <optional>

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
  PerSecond adaptive_retransmissions;
};

/// Empty if any counter went back, because the others may then have started again too.
std::optional<Rates> rates_between(const PortCounters& before, const PortCounters& after,
                                   Duration elapsed, std::optional<Priority> lossless);

/// Empty unless both are known.
PerSecond sum_of(const BothWays<PerSecond>& rates);

}  // namespace rdma_qos
