#pragma once

#include <algorithm>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

/// What must hold for any bytes at all: whatever is said about them is short and printable.
inline bool yields_only_safe_text(std::span<const std::byte> frame) {
  const std::optional<Announcement> heard = parse_lldp(frame);
  if (!heard) {
    return true;
  }
  Desired desired{.values = {{Setting::kPfc, PrioritySet{Priority(5)}}},
                  .rdma = TrafficMarking{Priority(5), Dscp(40)},
                  .cnp = TrafficMarking{Priority(6), Dscp(48)}};
  const auto is_safe = [&] {
    return std::ranges::all_of(
        compare_with_switch("eth1", desired, 9000, *heard), [](const Finding& finding) {
          return finding.seen.size() < 1024 && printable(finding.seen) == finding.seen;
        });
  };
  const bool safe_without_classes = is_safe();
  desired.values[Setting::kTrafficClasses] =
      TrafficClasses{{.priorities = PrioritySet::all(), .share = 100}};
  desired.values[Setting::kRoceMode] = RoceMode::kV1;
  return safe_without_classes && is_safe();
}

}  // namespace rdma_qos
