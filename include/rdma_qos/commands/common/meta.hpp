#pragma once

#include "rdma_qos/model/json.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

// Which profile a command's output is about, and whether the daemon holds that one. A path is empty
// where there is no file, and a digest where there is no valid profile.

std::string json_with_meta(Json document, const std::string& profile_path,
                           const std::string& digest, int indent = 2);

/// The document of --check, --import and --capture.
std::string profile_document(const LoadedProfile& loaded, const std::string& profile_path);

/// Empty unless a daemon runs on other values.
std::string note_on_profile_in_force(const std::string& profile_path, const std::string& digest);

/// What the daemon holds, if it took its profile from that path.
std::optional<Profile> profile_in_force(const std::string& profile_path);

}  // namespace rdma_qos
