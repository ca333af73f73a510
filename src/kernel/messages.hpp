#pragma once

#include "kernel/socket_filter.hpp"
#include "rdma_qos/kernel/kernel.hpp"
#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {

// What the files of kernel/ share. The decoders take a netlink payload, and know no socket.

struct RdmaDeviceInfo {
  /// Stays through a rename, and is not reused soon.
  std::uint32_t index = 0;
  std::string name;
  unsigned port_count = 0;
  /// Of the first port: "roce", "ib", "iw" and so on.
  std::string protocol;
  std::uint64_t system_image_guid = 0;
};

std::optional<LinkState> decode_link(Bytes payload);
void add_address(Bytes payload, AddressTable& table);
DcbState decode_dcb_state(Bytes payload);
/// The interface that a DCB notification is about.
std::string decode_dcb_interface(Bytes payload);
std::optional<RdmaDeviceInfo> decode_rdma_device(Bytes payload);
/// Those that a list of protection domains, rdma_cm IDs or queue pairs shows on a port.
RdmaUsers decode_rdma_users(Bytes payload, unsigned port);
/// Whether an event is a new or lost IPv4 subnet, or the loss of one of our rules or routes.
bool concerns_source_routing(const NetlinkMessage& message);
void add_uevent(Bytes datagram, KernelEvents& events);
/// Drops the events of virtual links, except bonds, VLANs and those given by index.
SocketFilter link_event_filter(const std::set<int>& virtual_links);
/// ethtool's notifications of global pause. Before Linux 5.7 it is a socket that stays silent.
Result<NetlinkSocket> subscribe_to_pause();
std::string decode_pause_interface(Bytes payload);
/// Drops the uevents of virtual links and their queues.
SocketFilter uevent_filter();

// These open a socket for each call: an open one pins ib_core, which blocks a driver upgrade.
Result<std::vector<RdmaDeviceInfo>> list_rdma_devices();
/// The index of the interface behind a device's first port; 0 if it has none in this namespace.
int link_behind(const RdmaDeviceInfo& device, std::uint32_t port);

struct WriteTarget {
  NetlinkSocket& route;
  /// A name that means only the link in question.
  std::function<std::string()> interface;
};

Result<> write_action(const SetPfc& action, const WriteTarget& target);
Result<> write_action(const AddApps& action, const WriteTarget& target);
Result<> write_action(const DeleteApps& action, const WriteTarget& target);
Result<> write_action(const SetEts& action, const WriteTarget& target);
Result<> write_action(const SetMaxRates& action, const WriteTarget& target);
Result<> write_action(const SetBuffers& action, const WriteTarget& target);
Result<> write_action(const SetDcbx& action, const WriteTarget& target);
Result<> write_action(const SetGlobalPause& action, const WriteTarget& target);
Result<> write_action(const SetStormTimeout& action, const WriteTarget& target);
Result<> write_action(const SetMtu& action, const WriteTarget& target);
Result<> write_action(const SetVlanPriority& action, const WriteTarget& target);
Result<> write_action(const ChangeRule& action, const WriteTarget& target);
Result<> write_action(const ChangeRoute& action, const WriteTarget& target);

}  // namespace rdma_qos
