#pragma once

#include <string>
#include <vector>

#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

inline constexpr const char* kNcclConfPath = "/etc/nccl.conf";

/// A variable that tells NCCL, UCX or NVSHMEM which traffic class to send.
struct ClassVariable {
  /// A file's path, or "environment".
  std::string source;
  std::string name;
  std::string value;
};

/// These leave out a value that asks for the library's default.
Result<std::vector<ClassVariable>> class_variables_in_nccl_conf();
std::vector<ClassVariable> class_variables_in_environment();

}  // namespace rdma_qos
