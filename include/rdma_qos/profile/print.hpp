#pragma once

#include <string>

#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

/// YAML that loads back equal, with the defaults as comments.
std::string profile_as_yaml(const Profile& profile);

/// One JSON document with the diagnostics and, for a valid profile, its effective values.
std::string profile_as_json(const LoadedProfile& loaded);

}  // namespace rdma_qos
