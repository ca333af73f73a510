#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/kernel/kernel.hpp"

namespace rdma_qos {

struct PciDevice {
  std::string address;
  /// Its directory in sysfs.
  std::string path;
  std::uint16_t vendor = 0;
  std::uint16_t device = 0;
  /// The base class above the subclass: 0x0200 is Ethernet.
  std::uint16_t device_class = 0;
};

/// An id that cannot be read is 0.
PciDevice read_pci_device(const std::string& address);
std::vector<PciDevice> list_pci_devices();

struct RoceV2Gid {
  std::string interface;
  std::string address;
  /// Empty for a GID that was made of an IPv6 address.
  std::optional<Ipv4Address> ipv4;
  bool is_routable = false;
  /// Its place in the table.
  unsigned index = 0;
};

inline constexpr unsigned kWholeGidTable = UINT32_MAX;

/// `port_path` is an RDMA port's directory in sysfs. The kernel answers from its cache. The
/// list ends with the table, or after so many empty slots in a row.
Result<std::vector<RoceV2Gid>> list_roce_v2_gids(Kernel& kernel, const std::string& port_path,
                                                 unsigned most_empty = kWholeGidTable);

}  // namespace rdma_qos
