#pragma once

#include <optional>
#include <string>

#include "rdma_qos/model/qos.hpp"

namespace rdma_qos {

/// What a driver puts in place of the class that a connection asked for.
struct ForcedClass {
  std::optional<Tos> tos;
  /// False if the override cannot be read, or depends on the addresses.
  bool is_known = true;
};

/// `device_directory` is the RDMA device's in sysfs.
ForcedClass read_forced_class(const std::string& device_directory, unsigned port);

}  // namespace rdma_qos
