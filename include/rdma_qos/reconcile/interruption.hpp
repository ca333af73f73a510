#pragma once

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/kernel/links.hpp"

namespace rdma_qos {

/// A write of ours that may have taken a link away.
struct Interruption {
  /// The carrier drops some time after the write returns, and not after every such write.
  static constexpr Duration kTimeToDrop = std::chrono::seconds(2);
  static constexpr Duration kTimeToRecover = std::chrono::seconds(30);

  Time time;
  unsigned carrier_changes_before = 0;

  /// Whether the link carries traffic again, or has had its time.
  bool is_over(const LinkState& link, Time now) const {
    const bool drop_is_past =
        link.carrier_changes > carrier_changes_before || now - time >= kTimeToDrop;
    return now - time >= kTimeToRecover || !link.is_up || (drop_is_past && link.is_live());
  }
  bool operator==(const Interruption&) const = default;
};

}  // namespace rdma_qos
