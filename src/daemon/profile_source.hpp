#pragma once

#include <optional>
#include <string>

#include "rdma_qos/base/log.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

/// Loads the daemon's profile, and logs what came of it.
std::optional<Profile> load_and_log(const std::string& path, const Log& log, bool is_reload);

}  // namespace rdma_qos
