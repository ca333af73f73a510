#pragma once

#include <vector>

#include "commands/doctor/checks.hpp"

namespace rdma_qos {

/// The managed ports and VFs.
std::vector<const Member*> managed_members_of(const CheckContext& host);
/// The same, less the VFs that only inherit from their port.
std::vector<const Member*> chosen_members_of(const CheckContext& host);

/// Empty findings if the NIC came after the report was made.
const SettingsReport& reported_for(const CheckContext& host, const Member& member);
/// What was read of a setting, whether the profile sets it or leaves it alone.
Value value_read(const SettingsReport& findings, Setting setting);

}  // namespace rdma_qos
