#pragma once

#include <string>

#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

/// YAML that loads back equal, with the defaults as comments.
std::string profile_as_yaml(const Profile& profile);

/// The same, with only the keys that the profile has.
std::string profile_as_short_yaml(const Profile& profile);

/// A comment line for each drop-in that was merged in.
std::string drop_ins_as_comments(const LoadedProfile& loaded);

/// One JSON document with the diagnostics and, for a valid profile, its effective values.
std::string profile_as_json(const LoadedProfile& loaded);

}  // namespace rdma_qos
