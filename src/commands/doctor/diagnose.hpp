#pragma once

#include <optional>

#include "commands/doctor/diagnosis.hpp"
#include "rdma_qos/base/result.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

/// Runs every check; the switch is listened to only with `lldp_timeout`. The worst comes first.
Result<Diagnosis> diagnose(const Profile& profile, std::optional<Duration> lldp_timeout);

}  // namespace rdma_qos
