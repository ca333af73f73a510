#pragma once

#include "rdma_qos/host/nic.hpp"
#include "rdma_qos/model/report.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

/// The shortest valid group, without a name, that asks for what was read, as far as one can.
/// `readings` are those of a device in no group.
Group describe_device(const Nic& nic, const SettingsReport& readings);

/// Whether a new card would have this value although the group leaves the setting alone.
bool is_default(const Nic& nic, const Group& group, Setting setting, const Value& value);

/// Whether a new card of this family has this value.
bool is_factory_value(const Nic& nic, Setting setting, const Value& value);

/// The listed DSCPs, and the priorities that the firmware gives the others.
DscpMap dscps_in_force(const Nic& nic, const DscpMap& listed = {});

/// The ways to stop asking for a setting, the one that gives up least first.
std::vector<Group> fallback_groups(const Group& group, Setting setting);

}  // namespace rdma_qos
