#pragma once

#include <fmt/format.h>

#include "rdma_qos/model/settings.hpp"

namespace rdma_qos {

/// Numbers that a driver derives from a setting and writes beside it, by name.
using Knobs = std::map<std::string, std::uint64_t>;

/// The name of a knob of an interface that ports may share, such as a bond.
inline std::string link_knob(int link_index, std::string_view what) {
  return fmt::format("link.{}.{}", link_index, what);
}

/// What a device should have, from a group of the profile or from before the first change.
struct Desired {
  /// A setting that is not here is left alone. `dscp_map` is here only when `trust` is dscp, and
  /// each priority is in exactly one of the classes, and of the buffers.
  SettingValues values;
  /// The traffic that a profile marks, from which drivers derive more than `values` says.
  std::optional<TrafficMarking> rdma;
  std::optional<TrafficMarking> cnp;
  /// False when a profile gave only a DSCP, so that any ECN bits will do.
  bool exact_tos = false;
  /// The profile gives both the CNP's priority and its DSCP.
  bool cnp_is_spelled_out = false;
  /// The settings that harm the verdict when a driver does not have them.
  SettingSet required;
  /// Those that may be unsupported or unreadable without harming it.
  SettingSet optional;
  /// Those that a driver must not set even where it needs them for another.
  SettingSet kept;
  /// All of this was read from the device, so its knobs are not derived, nor its values doubted.
  bool is_original = false;
  Knobs knobs;

  bool has(Setting setting) const { return values.contains(setting); }
  Value value(Setting setting) const { return value_in(values, setting); }
  template <typename T>
  std::optional<T> get(Setting setting) const {
    return value_as<T>(value(setting));
  }

  std::optional<Tos> tos() const { return get<Tos>(Setting::kCmaRoceTos); }
  std::optional<Trust> trust() const { return get<Trust>(Setting::kTrust); }
  std::optional<DscpRules> dscp_map() const { return get<DscpRules>(Setting::kDscpMap); }
  std::optional<PrioritySet> pfc() const { return get<PrioritySet>(Setting::kPfc); }
  std::optional<TrafficClasses> classes() const {
    return get<TrafficClasses>(Setting::kTrafficClasses);
  }
  std::optional<RoceMode> roce_mode() const { return get<RoceMode>(Setting::kRoceMode); }
  bool is_lossless() const { return !pfc().value_or(PrioritySet()).empty(); }

  bool is_same_class(Tos one, Tos other) const {
    return exact_tos ? one == other : dscp_of(one) == dscp_of(other);
  }
  std::optional<std::uint64_t> knob(const std::string& name) const {
    return knobs.contains(name) ? std::optional(knobs.at(name)) : std::nullopt;
  }
  bool operator==(const Desired&) const = default;
};

/// The key under which rdma_cm looks a ToS up in a VLAN's egress map.
inline unsigned socket_priority_of(Tos tos) {
  return std::array{0U, 2U, 6U, 4U}.at(tos.value() >> 3U & 3U);
}

}  // namespace rdma_qos
