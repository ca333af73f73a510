#pragma once

#include <string>

#include "rdma_qos/model/json.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

/// YAML that loads back equal, with the defaults as comments.
std::string profile_as_yaml(const Profile& profile);

/// The same, with only the keys that the profile has.
std::string profile_as_short_yaml(const Profile& profile);

/// A comment line for each drop-in that was merged in.
std::string drop_ins_as_comments(const LoadedProfile& loaded);

/// One JSON document with the diagnostics and, for a valid profile, its effective values.
Json profile_as_json(const LoadedProfile& loaded);

/// How the effective values differ, on one line: "gpu.pfc from [5] to [3, 5]", or "nothing".
std::string edits_between(const Profile& before, const Profile& after);

/// Of the effective values, so that neither comments nor spelling change it.
std::string digest_of(const Profile& profile);

}  // namespace rdma_qos
