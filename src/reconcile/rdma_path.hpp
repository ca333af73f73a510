#pragma once

#include <bitset>

#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

// The path of a new RDMA connection: its class, that class's priority, and that priority's PFC.

/// The settings that make it up.
const SettingSet& path_settings();

/// Their values once `written` are as desired, and the rest as they were read.
SettingValues path_of(const Plan& plan, const SettingSet& written = {});

/// The forced class, or else rdma_cm's.
std::optional<Tos> class_of(const SettingValues& path);
SettingValues with_class(SettingValues path, Tos tos);

/// Empty unless the port trusts DSCP and lists this class.
std::optional<Priority> priority_of_class(const SettingValues& path);
/// Empty also if it was not read.
PrioritySet pfc_of(const SettingValues& path);

bool is_paused(const SettingValues& path);

/// The listed DSCPs that go to a priority with PFC.
std::bitset<Dscp::kCount> lossless_dscps(const SettingValues& path);

enum class Losslessness { kLossy, kUnknown, kLossless };

/// `before` is the port's path when the change began, which under PCP is the only sign of the
/// priority that the old class has.
Losslessness losslessness_of(const SettingValues& path, const SettingValues& before,
                             const Member& port);

inline bool protects(const SettingValues& path, Tos tos, const Member& port) {
  return losslessness_of(with_class(path, tos), path, port) == Losslessness::kLossless;
}

}  // namespace rdma_qos
