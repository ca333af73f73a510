#pragma once

#include <string>

#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {

struct Uevent {
  std::string action;
  std::string subsystem;
  /// With "/sys" in front.
  std::string path;
};

/// Listens to the kernel itself, which unlike udev is there in a container too.
Result<NetlinkSocket> subscribe_to_uevents();
Uevent decode_uevent(Bytes datagram);

}  // namespace rdma_qos
