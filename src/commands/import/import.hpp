#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

// Each gives the profile that is equal to a set-up of Spiderpool's rdma-qos.sh.

/// From NAME=VALUE strings.
LoadedProfile import_environment(const std::vector<std::string>& environment);
/// From the assignments in a shell script, of which nothing is run.
LoadedProfile import_script(std::string_view bytes, const std::string& file);
LoadedProfile import_file(const std::string& path);

}  // namespace rdma_qos
