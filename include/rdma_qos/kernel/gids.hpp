#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/model/ipv4.hpp"

namespace rdma_qos {

struct RoceV2Gid {
  std::string interface;
  /// Empty for a GID that was made of an IPv6 address.
  std::optional<Ipv4Address> ipv4;
};

/// `port_path` is an RDMA port's directory in sysfs. The kernel answers from its cache.
Result<std::vector<RoceV2Gid>> list_roce_v2_gids(const std::string& port_path);

}  // namespace rdma_qos
