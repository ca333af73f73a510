#include "rdma_qos/kernel/uevents.hpp"

#include <linux/netlink.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

Result<NetlinkSocket> subscribe_to_uevents() {
  constexpr int kKernelGroup = 1;
  return NetlinkSocket::subscribe(NETLINK_KOBJECT_UEVENT, {kKernelGroup});
}

Uevent decode_uevent(Bytes datagram) {
  const std::string_view text(reinterpret_cast<const char*>(datagram.data()), datagram.size());
  Uevent event;
  for (const std::string& field : split(text, std::string_view("\0", 1))) {
    const std::string value = field.substr(field.find('=') + 1);
    if (field.starts_with("ACTION=")) {
      event.action = value;
    } else if (field.starts_with("SUBSYSTEM=")) {
      event.subsystem = value;
    } else if (field.starts_with("DEVPATH=")) {
      event.path = "/sys" + value;
    }
  }
  return event;
}

}  // namespace rdma_qos
