#include "rdma_qos/kernel/ethtool.hpp"

#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <cerrno>

namespace rdma_qos {
namespace {

Result<> ethtool(const NetlinkSocket& route, const std::string& interface, void* command) {
  ifreq request{};
  interface.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = command;
  if (::ioctl(route.descriptor(), SIOCETHTOOL, &request) < 0) {
    return system_error(errno, "ethtool");
  }
  return {};
}

}  // namespace

Result<GlobalPause> get_global_pause(NetlinkSocket& route, const std::string& interface) {
  ethtool_pauseparam raw{.cmd = ETHTOOL_GPAUSEPARAM};
  if (const Result<> done = ethtool(route, interface, &raw); !done) {
    return done.error();
  }
  return GlobalPause{raw.rx_pause != 0, raw.tx_pause != 0, raw.autoneg != 0};
}

Result<> set_global_pause(NetlinkSocket& route, const std::string& interface, GlobalPause pause) {
  ethtool_pauseparam raw{ETHTOOL_SPAUSEPARAM, pause.autonegotiated, pause.rx, pause.tx};
  return ethtool(route, interface, &raw);
}

}  // namespace rdma_qos
