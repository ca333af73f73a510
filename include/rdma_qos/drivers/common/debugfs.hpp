#pragma once

#include <string>

#include "rdma_qos/drivers/common/reading.hpp"
#include "rdma_qos/host/nic.hpp"

namespace rdma_qos {

inline constexpr const char* kDebugfs = "/sys/kernel/debug";

/// Why a directory that an RDMA driver makes in debugfs cannot be used; empty if it can.
/// `if_absent` is the answer when everything is in place and the directory is not.
std::optional<ReadError> debugfs_error(const std::string& directory, const Nic& nic,
                                       ReadError if_absent);

}  // namespace rdma_qos
