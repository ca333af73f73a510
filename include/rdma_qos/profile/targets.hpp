#pragma once

#include <optional>

#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

struct TrafficMarking {
  Priority priority;
  Dscp dscp;

  bool operator==(const TrafficMarking&) const = default;
};

struct TosTarget {
  Tos tos;
  /// False when the profile gave only a DSCP, so that any ECN bits will do.
  bool exact = false;

  bool accepts(Tos actual) const { return exact ? actual == tos : dscp_of(actual) == dscp_of(tos); }
  bool operator==(const TosTarget&) const = default;
};

/// What a group asks of its ports, with the defaults filled in. Empty means "leave it alone".
struct Targets {
  std::optional<TrafficMarking> rdma;
  std::optional<TrafficMarking> cnp;
  std::optional<TosTarget> tos;
  std::optional<Trust> trust;
  /// Includes the RDMA and CNP pairs. Only set when `trust` is dscp.
  std::optional<DscpRules> dscp_map;
  std::optional<PrioritySet> pfc;
  std::optional<PrioritySwitches> ecn;
  /// True only when `tos` is set.
  std::optional<bool> force_tos;
  std::optional<RoceMode> roce_mode;
  std::optional<bool> global_pause;
  bool host_dcbx = false;
  DisruptiveChanges disruptive_changes = DisruptiveChanges::kNow;
  bool vfs_inherit = true;

  /// The settings that harm the verdict when a driver does not have them.
  SettingSet required;
  /// The settings that may be unsupported or unreadable without harming it.
  SettingSet optional;

  bool operator==(const Targets&) const = default;
};

Targets targets_of(const Group& group);

}  // namespace rdma_qos
