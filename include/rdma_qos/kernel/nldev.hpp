#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/kernel/netlink_message.hpp"

namespace rdma_qos {

struct RdmaDeviceInfo {
  /// Stays through a rename, and is not reused soon.
  std::uint32_t index = 0;
  std::string name;
  unsigned port_count = 0;
  /// Of the first port: "roce", "ib", "iw" and so on.
  std::string protocol;
};

/// Decodes the payload of a reply to RDMA_NLDEV_CMD_GET.
std::optional<RdmaDeviceInfo> decode_rdma_device(Bytes payload);

// These open a socket for each call: an open one pins ib_core, which blocks a driver upgrade.
Result<std::vector<RdmaDeviceInfo>> list_rdma_devices();
/// The index of the interface behind a device's first port; 0 if it has none in this namespace.
int link_behind(const RdmaDeviceInfo& device);

}  // namespace rdma_qos
