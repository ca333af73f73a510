#include <linux/netlink.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_netlink.h>

#include "kernel/messages.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

Result<> ask_nldev(const NetlinkRequest& request, std::string_view operation,
                   const NetlinkSocket::MessageHandler& on_reply) {
  Result<NetlinkSocket> socket = NetlinkSocket::open(NETLINK_RDMA);
  return socket ? socket->request(request, operation, on_reply) : socket.error();
}

/// The attributes of each entry of a table in a reply.
std::vector<std::vector<Attribute>> entries_in(Bytes payload, int table) {
  return transformed(attributes_in(attribute_of_type(attributes_in(payload), table).payload),
                     [](const Attribute& entry) { return attributes_in(entry.payload); });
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
  const Result<> done =
      ask_nldev(request, "listing RDMA devices", [&](const NetlinkMessage& message) {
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
  const Result<> done =
      ask_nldev(request, "listing RDMA devices", [&](const NetlinkMessage& message) {
        index = attribute_of_type(attributes_in(message.payload), RDMA_NLDEV_ATTR_NDEV_INDEX)
                    .as<int>()
                    .value_or(0);
      });
  return done ? index : 0;
}

std::vector<QueuePair> decode_queue_pairs(Bytes payload) {
  // Storage clients in the kernel connect too. Management uses datagrams and drivers' own types.
  constexpr std::array kConnected{IB_UVERBS_QPT_RC, IB_UVERBS_QPT_UC, IB_UVERBS_QPT_XRC_INI,
                                  IB_UVERBS_QPT_XRC_TGT};
  return transformed(entries_in(payload, RDMA_NLDEV_ATTR_RES_QP), [&](const auto& entry) {
    const Attribute type = attribute_of_type(entry, RDMA_NLDEV_ATTR_RES_TYPE);
    const std::string module = attribute_of_type(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME).text();
    return QueuePair{module.empty() || contains(kConnected, type.as<std::uint8_t>().value_or(0)),
                     attribute_of_type(entry, RDMA_NLDEV_ATTR_PORT_INDEX).number(),
                     attribute_of_type(entry, RDMA_NLDEV_ATTR_RES_PID).number(), module};
  });
}

Result<std::vector<QueuePair>> LinuxKernel::queue_pairs(std::uint32_t device) {
  NetlinkRequest request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_QP_GET), NLM_F_DUMP);
  request.put(RDMA_NLDEV_ATTR_DEV_INDEX, device);
  std::vector<QueuePair> pairs;
  const Result<> done = ask_nldev(request, "listing queue pairs", [&](const NetlinkMessage& reply) {
    append(pairs, decode_queue_pairs(reply.payload));
  });
  return done.with_value(std::move(pairs));
}

Result<std::uint64_t> LinuxKernel::count_queue_pairs(std::uint32_t device) {
  NetlinkRequest request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_GET), 0);
  request.put(RDMA_NLDEV_ATTR_DEV_INDEX, device);
  Result<std::uint64_t> count = Error{EPROTO, "nldev gave no count of queue pairs"};
  const Result<> done =
      ask_nldev(request, "counting queue pairs", [&](const NetlinkMessage& reply) {
        for (const std::vector<Attribute>& entry :
             entries_in(reply.payload, RDMA_NLDEV_ATTR_RES_SUMMARY)) {
          const auto number =
              attribute_of_type(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR).as<std::uint64_t>();
          if (number &&
              attribute_of_type(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME).text() == "qp") {
            count = *number;
          }
        }
      });
  return done ? count : done.error();
}

}  // namespace rdma_qos
