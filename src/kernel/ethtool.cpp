#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <cstddef>

#include "kernel/messages.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

/// Older kernels write as many entries as the driver has by then, whatever room was offered. So
/// there is room for far more than any driver has, and not merely for the number last seen.
constexpr std::size_t kMostStatistics = 1 << 16;

/// The ioctl works on any socket. The netlink one spares the sandbox an IP address family.
Result<> ethtool(const NetlinkSocket& route, const std::string& interface, void* command) {
  ifreq request{};
  interface.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = static_cast<char*>(command);
  return ::ioctl(route.descriptor(), SIOCETHTOOL, &request) < 0 ? system_error(errno, "ethtool")
                                                                : Result<>();
}

// The kernel's own structures end in flexible arrays.
struct StormTunable {
  std::uint32_t command;
  std::uint32_t id = ETHTOOL_PFC_PREVENTION_TOUT;
  std::uint32_t type = ETHTOOL_TUNABLE_U16;
  std::uint32_t length = sizeof(std::uint16_t);
  std::uint16_t milliseconds = PFC_STORM_PREVENTION_DISABLE;
};

static_assert(offsetof(StormTunable, milliseconds) == sizeof(ethtool_tunable));

struct StatisticNames {
  std::uint32_t command = ETHTOOL_GSTRINGS;
  std::uint32_t set = ETH_SS_STATS;
  std::uint32_t count = 0;
  std::array<std::array<char, ETH_GSTRING_LEN>, kMostStatistics> names;
};
static_assert(offsetof(StatisticNames, names) == sizeof(ethtool_gstrings));

struct StatisticValues {
  std::uint32_t command = ETHTOOL_GSTATS;
  std::uint32_t count = 0;
  std::array<std::uint64_t, kMostStatistics> values;
};
static_assert(offsetof(StatisticValues, values) == sizeof(ethtool_stats));

/// A driver may fill a field to its last byte.
std::string text_in(std::span<const char> field) {
  return {field.begin(), std::ranges::find(field, '\0')};
}

}  // namespace

Result<> LinuxKernel::read_ethtool(const Link& link, void* command) {
  return read_by_name(link, [&] { return ethtool(route_, link.name, command); });
}

Result<GlobalPause> LinuxKernel::global_pause(const Link& link) {
  ethtool_pauseparam raw{.cmd = ETHTOOL_GPAUSEPARAM};
  const Result<> done = read_ethtool(link, &raw);
  return done.with_value(GlobalPause{raw.rx_pause != 0, raw.tx_pause != 0, raw.autoneg != 0});
}

Result<> write_action(const SetGlobalPause& action, const WriteTarget& target) {
  ethtool_pauseparam raw{ETHTOOL_SPAUSEPARAM, action.value.autonegotiated, action.value.rx,
                         action.value.tx};
  return ethtool(target.route, target.interface(), &raw);
}

Result<NetlinkSocket> subscribe_to_pause() {
  Result<NetlinkSocket> control = NetlinkSocket::open(NETLINK_GENERIC);
  Result<NetlinkSocket> events =
      control ? NetlinkSocket::subscribe(NETLINK_GENERIC, {}) : control.error();
  if (!events) {
    return events;
  }
  // The group also tells of the features of every new veth.
  set_filter(events->descriptor(), {{BPF_LD | BPF_B | BPF_ABS, 0, 0, NLMSG_HDRLEN},
                                    {kIfEqual, 0, 1, ETHTOOL_MSG_PAUSE_NTF},
                                    kKeepPacket,
                                    kDropPacket});
  NetlinkRequest request(GENL_ID_CTRL, 0);
  request.put_header(genlmsghdr{.cmd = CTRL_CMD_GETFAMILY, .version = 1});
  request.put_text(CTRL_ATTR_FAMILY_NAME, ETHTOOL_GENL_NAME);
  static_cast<void>(control->request(request, "", [&](const NetlinkMessage& family) {
    const Attribute groups = attribute_of_type(attributes_in(family.payload, sizeof(genlmsghdr)),
                                               CTRL_ATTR_MCAST_GROUPS);
    for (const Attribute& group : attributes_in(groups.payload)) {
      const Attribute id = attribute_of_type(attributes_in(group.payload), CTRL_ATTR_MCAST_GRP_ID);
      events->set_membership(static_cast<int>(id.number()), true);
    }
  }));
  return events;
}

std::string decode_pause_interface(Bytes payload) {
  const Attribute header =
      attribute_of_type(attributes_in(payload, sizeof(genlmsghdr)), ETHTOOL_A_PAUSE_HEADER);
  return attribute_of_type(attributes_in(header.payload), ETHTOOL_A_HEADER_DEV_NAME).text();
}

Result<StormTimeout> LinuxKernel::storm_timeout(const Link& link) {
  StormTunable raw{ETHTOOL_GTUNABLE};
  const Result<> done = read_ethtool(link, &raw);
  return done.with_value(StormTimeout::from_number(raw.milliseconds));
}

Result<> write_action(const SetStormTimeout& action, const WriteTarget& target) {
  StormTunable raw{.command = ETHTOOL_STUNABLE, .milliseconds = action.value.number()};
  return ethtool(target.route, target.interface(), &raw);
}

Result<DriverInfo> LinuxKernel::driver_info(const Link& link) {
  ethtool_drvinfo raw{.cmd = ETHTOOL_GDRVINFO};
  const Result<> done = read_ethtool(link, &raw);
  return done.with_value(
      DriverInfo{text_in(raw.driver), text_in(raw.version), text_in(raw.fw_version)});
}

Result<Rate> LinuxKernel::link_speed(const Link& link) {
  ethtool_cmd raw{.cmd = ETHTOOL_GSET};
  const Result<> done = read_ethtool(link, &raw);
  const std::uint32_t megabits = ethtool_cmd_speed(&raw);
  return done.with_value(Rate{
      megabits == static_cast<std::uint32_t>(SPEED_UNKNOWN) ? 0 : std::uint64_t{megabits} * 1000});
}

Result<Statistics> LinuxKernel::statistics(const Link& link, const std::set<std::string>& names) {
  std::erase_if(statistic_places_,
                [&](const auto& entry) { return !interfaces_.contains(entry.first); });
  const unsigned carrier_changes = this->link(link.index).value_or({}).carrier_changes;
  // Left uninitialised, the megabytes that the kernel does not fill never become resident.
  const auto values = std::make_unique_for_overwrite<StatisticValues>();
  if (const Result<> done = read_ethtool(link, values.get()); !done) {
    return done.error();
  }
  if (const StatisticPlaces& places = statistic_places_[link.index];
      places.count != values->count || places.carrier_changes != carrier_changes) {
    const auto listed = std::make_unique_for_overwrite<StatisticNames>();
    if (const Result<> done = read_ethtool(link, listed.get()); !done) {
      return done.error();
    }
    // The set of counters may change between the two reads.
    if (listed->count != values->count || listed->count > kMostStatistics) {
      return system_error(EAGAIN, "ethtool statistics");
    }
    StatisticPlaces found{listed->count, carrier_changes};
    for (std::size_t index = 0; index < listed->count; ++index) {
      if (const std::string name = text_in(listed->names[index]); names.contains(name)) {
        found.by_name.emplace(name, index);
      }
    }
    statistic_places_[link.index] = std::move(found);
  }
  Statistics statistics;
  for (const auto& [name, index] : statistic_places_[link.index].by_name) {
    statistics.emplace(name, values->values[index]);
  }
  return statistics;
}

}  // namespace rdma_qos
