#pragma once

#include <string>

#include "rdma_qos/kernel/netlink_socket.hpp"
#include "rdma_qos/model/dcb.hpp"

namespace rdma_qos {

// The ioctl works on any socket. The netlink one spares the sandbox an IP address family.
Result<GlobalPause> get_global_pause(NetlinkSocket& route, const std::string& interface);
Result<> set_global_pause(NetlinkSocket& route, const std::string& interface, GlobalPause pause);
Result<StormTimeout> get_storm_timeout(NetlinkSocket& route, const std::string& interface);
Result<> set_storm_timeout(NetlinkSocket& route, const std::string& interface,
                           StormTimeout timeout);
struct DriverInfo {
  std::string driver;
  std::string version;
  std::string firmware;
};

Result<DriverInfo> get_driver_info(NetlinkSocket& route, const std::string& interface);

/// 0 while it is not known, as without a link.
Result<Rate> get_link_speed(NetlinkSocket& route, const std::string& interface);

}  // namespace rdma_qos
