#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {

using Statistics = std::map<std::string, std::uint64_t>;

/// What `ethtool -S` prints. EAGAIN if the set of counters changed under the read.
Result<Statistics> get_statistics(NetlinkSocket& route, const std::string& interface);

}  // namespace rdma_qos
