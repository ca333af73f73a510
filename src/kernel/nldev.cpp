#include <linux/netlink.h>
#include <netinet/in.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_netlink.h>

#include "kernel/messages.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

/// No socket is kept, because an open one stops ib_core from unloading.
Result<> list_devices(const NetlinkRequest& request,
                      const NetlinkSocket::MessageHandler& on_reply) {
  Result<NetlinkSocket> socket = NetlinkSocket::open(NETLINK_RDMA);
  return socket ? socket->request(request, "listing RDMA devices", on_reply) : socket.error();
}

/// The attributes of each entry of a table in a reply.
std::vector<std::vector<Attribute>> entries_in(Bytes payload, int table) {
  return transformed(attributes_in(attribute_of_type(attributes_in(payload), table).payload),
                     [](const Attribute& entry) { return attributes_in(entry.payload); });
}

/// A listener on all addresses is listed on every device, and uses none of them.
bool is_bound(const std::vector<Attribute>& cm_id) {
  const Attribute source = attribute_of_type(cm_id, RDMA_NLDEV_ATTR_RES_SRC_ADDR);
  const sockaddr_in ipv4 = source.as<sockaddr_in>().value_or(sockaddr_in{});
  const sockaddr_in6 ipv6 = source.as<sockaddr_in6>().value_or(sockaddr_in6{});
  return ipv4.sin_family == AF_INET
             ? ipv4.sin_addr.s_addr != INADDR_ANY
             : ipv6.sin6_family == AF_INET6 && !IN6_IS_ADDR_UNSPECIFIED(&ipv6.sin6_addr);
}

/// The kernel's management uses datagrams and drivers' own types. Its storage clients connect.
bool is_connected(const std::vector<Attribute>& queue_pair) {
  constexpr std::array kConnected{IB_UVERBS_QPT_RC, IB_UVERBS_QPT_UC, IB_UVERBS_QPT_XRC_INI,
                                  IB_UVERBS_QPT_XRC_TGT};
  const Attribute type = attribute_of_type(queue_pair, RDMA_NLDEV_ATTR_RES_TYPE);
  return contains(kConnected, type.as<std::uint8_t>().value_or(0));
}

/// Stops at the first part of the list that shows a user, and the socket is then of no more use.
Result<RdmaUsers> list_rdma_users(NetlinkSocket& socket, int command, std::uint32_t device,
                                  unsigned port) {
  NetlinkRequest request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), NLM_F_DUMP);
  request.put(RDMA_NLDEV_ATTR_DEV_INDEX, device);
  RdmaUsers users;
  const Result<> done = socket.request(
      request, "listing its users",
      [&](const NetlinkMessage& reply) { users.merge(decode_rdma_users(reply.payload, port)); },
      [&] { return !users.empty(); });
  return done.with_value(users);
}

/// By kind, such as "qp". Counting them costs no firmware command.
using ResourceCounts = std::map<std::string, std::uint64_t>;

Result<ResourceCounts> count_resources(NetlinkSocket& socket, std::uint32_t device) {
  NetlinkRequest request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_GET), 0);
  request.put(RDMA_NLDEV_ATTR_DEV_INDEX, device);
  ResourceCounts counts;
  const Result<> done =
      socket.request(request, "counting its users", [&](const NetlinkMessage& reply) {
        for (const auto& entry : entries_in(reply.payload, RDMA_NLDEV_ATTR_RES_SUMMARY)) {
          const Attribute count = attribute_of_type(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);
          counts[attribute_of_type(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME).text()] =
              count.as<std::uint64_t>().value_or(1);
        }
      });
  return done.with_value(counts);
}

}  // namespace

std::optional<RdmaDeviceInfo> decode_rdma_device(Bytes payload) {
  const std::vector<Attribute> all = attributes_in(payload);
  const RdmaDeviceInfo device{
      attribute_of_type(all, RDMA_NLDEV_ATTR_DEV_INDEX).number(),
      attribute_of_type(all, RDMA_NLDEV_ATTR_DEV_NAME).text(),
      attribute_of_type(all, RDMA_NLDEV_ATTR_PORT_INDEX).number(),
      attribute_of_type(all, RDMA_NLDEV_ATTR_DEV_PROTOCOL).text(),
      attribute_of_type(all, RDMA_NLDEV_ATTR_SYS_IMAGE_GUID).as<std::uint64_t>().value_or(0)};
  return device.name.empty() ? std::nullopt : std::optional(device);
}

Result<std::vector<RdmaDeviceInfo>> list_rdma_devices() {
  std::vector<RdmaDeviceInfo> devices;
  // Merely opening the socket would load ib_core.
  if (!path_exists("/sys/class/infiniband")) {
    return devices;
  }
  const NetlinkRequest request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET), NLM_F_DUMP);
  const Result<> done = list_devices(request, [&](const NetlinkMessage& message) {
    if (std::optional<RdmaDeviceInfo> device = decode_rdma_device(message.payload)) {
      devices.push_back(std::move(*device));
    }
  });
  return done.with_value(std::move(devices));
}

int link_behind(const RdmaDeviceInfo& device, std::uint32_t port) {
  NetlinkRequest request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_PORT_GET), 0);
  request.put(RDMA_NLDEV_ATTR_DEV_INDEX, device.index);
  request.put(RDMA_NLDEV_ATTR_PORT_INDEX, port);
  int index = 0;
  const Result<> done = list_devices(request, [&](const NetlinkMessage& message) {
    index = attribute_of_type(attributes_in(message.payload), RDMA_NLDEV_ATTR_NDEV_INDEX)
                .as<int>()
                .value_or(0);
  });
  return done ? index : 0;
}

RdmaUsers decode_rdma_users(Bytes payload, unsigned port) {
  RdmaUsers users;
  for (const int table :
       {RDMA_NLDEV_ATTR_RES_PD, RDMA_NLDEV_ATTR_RES_CM_ID, RDMA_NLDEV_ATTR_RES_QP}) {
    for (const std::vector<Attribute>& entry : entries_in(payload, table)) {
      const RdmaUser user{attribute_of_type(entry, RDMA_NLDEV_ATTR_RES_PID).number(),
                          attribute_of_type(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME).text()};
      const unsigned its_port = attribute_of_type(entry, RDMA_NLDEV_ATTR_PORT_INDEX).number();
      const bool is_in_use = table == RDMA_NLDEV_ATTR_RES_CM_ID
                                 ? is_bound(entry)
                                 : user.kernel_module.empty() ||
                                       (table == RDMA_NLDEV_ATTR_RES_QP && is_connected(entry));
      if (is_in_use && (port == 0 || its_port == 0 || its_port == port)) {
        users.insert(user);
      }
    }
  }
  return users;
}

Result<RdmaUsers> LinuxKernel::rdma_users(std::uint32_t device, unsigned port) {
  Result<NetlinkSocket> socket = NetlinkSocket::open(NETLINK_RDMA);
  const Result<ResourceCounts> counts = socket ? count_resources(*socket, device) : socket.error();
  if (!counts) {
    return counts.error();
  }
  const auto list = [&](const char* kind, int command) {
    const bool has_none = counts->contains(kind) && counts->at(kind) == 0;
    return has_none ? RdmaUsers() : list_rdma_users(*socket, command, device, port);
  };
  // A process shows by its protection domain. That covers DevX queue pairs, which are never
  // listed, and DC ones, which newer kernels leave out.
  Result<RdmaUsers> users = list("pd", RDMA_NLDEV_CMD_RES_PD_GET);
  users = users && users->empty() ? list("cm_id", RDMA_NLDEV_CMD_RES_CM_ID_GET) : users;
  if (!users || !users->empty()) {
    return users;
  }
  // Each listed queue pair costs a firmware command.
  auto& [count_then, users_then] = connected_[{device, port}];
  const std::uint64_t count = counts->contains("qp") ? counts->at("qp") : 0;
  users = count == count_then && !users_then.empty() ? users_then
                                                     : list("qp", RDMA_NLDEV_CMD_RES_QP_GET);
  count_then = count;
  users_then = users.value_or({});
  std::erase_if(connected_, [](const auto& entry) { return entry.second.second.empty(); });
  return users;
}

}  // namespace rdma_qos
