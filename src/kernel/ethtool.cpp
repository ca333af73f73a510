#include "rdma_qos/kernel/ethtool.hpp"

#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <algorithm>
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

/// The kernel's own structure ends in a flexible array.
struct StormTunable {
  std::uint32_t command;
  std::uint32_t id = ETHTOOL_PFC_PREVENTION_TOUT;
  std::uint32_t type = ETHTOOL_TUNABLE_U16;
  std::uint32_t length = sizeof(std::uint16_t);
  std::uint16_t milliseconds = PFC_STORM_PREVENTION_DISABLE;
};
static_assert(offsetof(StormTunable, milliseconds) == sizeof(ethtool_tunable));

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

Result<StormTimeout> get_storm_timeout(NetlinkSocket& route, const std::string& interface) {
  StormTunable raw{ETHTOOL_GTUNABLE};
  if (const Result<> done = ethtool(route, interface, &raw); !done) {
    return done.error();
  }
  switch (raw.milliseconds) {
    case PFC_STORM_PREVENTION_DISABLE:
      return StormTimeout{StormTimeout::Kind::kOff};
    case PFC_STORM_PREVENTION_AUTO:
      return StormTimeout{StormTimeout::Kind::kAuto};
    default:
      return StormTimeout{StormTimeout::Kind::kAfter, std::chrono::milliseconds(raw.milliseconds)};
  }
}

Result<> set_storm_timeout(NetlinkSocket& route, const std::string& interface,
                           StormTimeout timeout) {
  StormTunable raw{ETHTOOL_STUNABLE};
  raw.milliseconds = timeout.kind == StormTimeout::Kind::kAuto
                         ? PFC_STORM_PREVENTION_AUTO
                         : static_cast<std::uint16_t>(timeout.duration.count());
  return ethtool(route, interface, &raw);
}

Result<DriverInfo> get_driver_info(NetlinkSocket& route, const std::string& interface) {
  ethtool_drvinfo raw{.cmd = ETHTOOL_GDRVINFO};
  if (const Result<> done = ethtool(route, interface, &raw); !done) {
    return done.error();
  }
  // A driver may fill a field to its last byte.
  const auto text_of = [](const auto& field) {
    return std::string(std::begin(field), std::find(std::begin(field), std::end(field), '\0'));
  };
  return DriverInfo{text_of(raw.driver), text_of(raw.version), text_of(raw.fw_version)};
}

Result<Rate> get_link_speed(NetlinkSocket& route, const std::string& interface) {
  ethtool_cmd raw{.cmd = ETHTOOL_GSET};
  if (const Result<> done = ethtool(route, interface, &raw); !done) {
    return done.error();
  }
  const std::uint32_t megabits = ethtool_cmd_speed(&raw);
  return Rate{
      megabits == static_cast<std::uint32_t>(SPEED_UNKNOWN) ? 0 : std::uint64_t{megabits} * 1000};
}

}  // namespace rdma_qos
