#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

}  // namespace rdma_qos
