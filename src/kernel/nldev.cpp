#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>

#include "kernel/messages.hpp"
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
  const std::vector<Attribute> all = attributes_in(payload);
  const RdmaDeviceInfo device{attribute_of_type(all, RDMA_NLDEV_ATTR_DEV_INDEX).number(),
                              attribute_of_type(all, RDMA_NLDEV_ATTR_DEV_NAME).text(),
                              attribute_of_type(all, RDMA_NLDEV_ATTR_PORT_INDEX).number(),
                              attribute_of_type(all, RDMA_NLDEV_ATTR_DEV_PROTOCOL).text()};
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
  return done.with_value(std::move(devices));
}

int link_behind(const RdmaDeviceInfo& device) {
  NetlinkRequest request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_PORT_GET), 0);
  request.put(RDMA_NLDEV_ATTR_DEV_INDEX, device.index);
  request.put<std::uint32_t>(RDMA_NLDEV_ATTR_PORT_INDEX, 1);
  int index = 0;
  const Result<> done = ask_nldev(request, [&](const NetlinkMessage& message) {
    index = attribute_of_type(attributes_in(message.payload), RDMA_NLDEV_ATTR_NDEV_INDEX)
                .as<int>()
                .value_or(0);
  });
  return done ? index : 0;
}

}  // namespace rdma_qos
