#pragma once

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/reconcile/state_directory.hpp"

namespace rdma_qos {

/// What a plan read of the settings that it manages, but for those that were `written` already.
Originals originals_in(const Plan& plan, const SettingSet& written);

/// The earlier values of what the profile leaves alone and a write changed all the same.
Originals side_effects_between(const Plan& before, const Plan& after);

/// Adds what was found to the member's originals. A lack of room for them stops no repair.
void record_originals(const Member& member, Originals found, StateDirectory& state);

/// What puts a device back as it was.
Desired desired_from(const Originals& originals);

/// Makes a member of each device that has originals, which are then its desired values.
Assignment assign_originals(const HostSnapshot& host, const StateDirectory& state, Kernel& kernel);

}  // namespace rdma_qos
