#include "rdma_qos/kernel/nldev.hpp"

#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {
namespace {

Result<> ask_nldev(const NetlinkRequest& request, const NetlinkSocket::MessageHandler& on_reply) {
  Result<NetlinkSocket> socket = NetlinkSocket::open(NETLINK_RDMA);
  return socket ? socket->request(request, "listing RDMA devices", on_reply) : socket.error();
}

}  // namespace

std::optional<RdmaDeviceInfo> decode_rdma_device(Bytes payload) {
  RdmaDeviceInfo device;
  for (const Attribute& attribute : attributes_in(payload)) {
    const std::uint32_t number = attribute.as<std::uint32_t>().value_or(0);
    switch (attribute.type) {
      case RDMA_NLDEV_ATTR_DEV_INDEX:
        device.index = number;
        break;
      case RDMA_NLDEV_ATTR_DEV_NAME:
        device.name = attribute.text();
        break;
      case RDMA_NLDEV_ATTR_PORT_INDEX:
        device.port_count = number;
        break;
      case RDMA_NLDEV_ATTR_DEV_PROTOCOL:
        device.protocol = attribute.text();
        break;
      default:
        break;
    }
  }
  return device.name.empty() ? std::nullopt : std::optional(device);
}

Result<std::vector<RdmaDeviceInfo>> list_rdma_devices() {
  std::vector<RdmaDeviceInfo> devices;
  // Merely opening the socket would load ib_core.
  if (!path_exists("/sys/class/infiniband")) {
    return devices;
  }
  const NetlinkRequest request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET), NLM_F_DUMP);
  const Result<> done = ask_nldev(request, [&](const NetlinkMessage& message) {
    if (std::optional<RdmaDeviceInfo> device = decode_rdma_device(message.payload)) {
      devices.push_back(std::move(*device));
    }
  });
  if (!done) {
    return done.error();
  }
  return devices;
}

int link_behind(const RdmaDeviceInfo& device) {
  NetlinkRequest request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_PORT_GET), 0);
  request.put(RDMA_NLDEV_ATTR_DEV_INDEX, device.index);
  request.put<std::uint32_t>(RDMA_NLDEV_ATTR_PORT_INDEX, 1);
  int index = 0;
  const Result<> done = ask_nldev(request, [&](const NetlinkMessage& message) {
    for (const Attribute& attribute : attributes_in(message.payload)) {
      if (attribute.type == RDMA_NLDEV_ATTR_NDEV_INDEX) {
        index = attribute.as<int>().value_or(0);
      }
    }
  });
  return done ? index : 0;
}

}  // namespace rdma_qos
