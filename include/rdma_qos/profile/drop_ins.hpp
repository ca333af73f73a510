#pragma once

#include <string>
#include <vector>

#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

/// X.d for X.yaml or X.yml; any other name has ".d" added.
std::string drop_in_directory(const std::string& profile_path);

/// The paths of the directory's *.yaml files, in byte order; none if there is no such directory.
/// A name that nearly qualifies, such as gpu.yml, is an error.
Result<std::vector<std::string>> list_drop_ins(const std::string& directory);

}  // namespace rdma_qos
