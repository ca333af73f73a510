#pragma once

#include <optional>

#include "rdma_qos/core/diagnosis.hpp"
#include "rdma_qos/core/result.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

/// Runs every check; the switch is listened to only with `switch_patience`. The worst comes first.
Result<Diagnosis> diagnose(const Profile& profile, std::optional<Duration> switch_patience);

}  // namespace rdma_qos
