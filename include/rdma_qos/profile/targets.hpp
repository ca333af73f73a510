#pragma once

#include <optional>

#include "rdma_qos/model/originals.hpp"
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
  /// In metres.
  std::optional<unsigned> cable_length;
  /// Every priority is in exactly one class.
  std::optional<TrafficClasses> traffic_classes;
  /// Said `keep`, so that a driver must not set even the classes that it needs for PFC.
  bool keeps_traffic_classes = false;
  /// Buffer 0 first; every priority is in exactly one.
  std::optional<std::vector<Buffer>> buffers;
  /// By driver.
  std::map<std::string, DcqcnValues> dcqcn;
  std::optional<StormTimeout> pfc_storm_timeout;
  std::optional<unsigned> mtu;
  bool source_routing = false;

  /// The settings that harm the verdict when a driver does not have them.
  SettingSet required;
  /// The settings that may be unsupported or unreadable without harming it.
  SettingSet optional;

  /// Empty but for --restore, which asks for more than the fields above can say.
  Originals originals;

  bool operator==(const Targets&) const = default;
};

/// Gives the first traffic class or buffer every priority that none of them lists.
template <typename Part>
std::vector<Part> with_unlisted_priorities(std::vector<Part> parts) {
  PrioritySet unlisted = PrioritySet::all();
  for (const Part& part : parts) {
    unlisted = unlisted - part.priorities;
  }
  if (!parts.empty()) {
    parts.front().priorities = parts.front().priorities | unlisted;
  }
  return parts;
}

Targets targets_of(const Group& group);

}  // namespace rdma_qos
