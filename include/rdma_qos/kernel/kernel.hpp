#pragma once

#include "rdma_qos/kernel/configfs.hpp"
#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {

/// The handles that reading and writing a device need.
struct Kernel {
  NetlinkSocket route;
  Configfs configfs;
};

}  // namespace rdma_qos
