#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rdma_qos/kernel/links.hpp"

namespace rdma_qos {

/// The PCI function or subfunction behind an interface or RDMA device. All empty for software.
struct Function {
  /// Its directory in sysfs.
  std::string path;
  std::string pci;
  /// "sf3" for a subfunction, which shares its PF's address.
  std::string subfunction;
  std::string driver;
  std::uint16_t pci_device_id = 0;
  /// The directory of its PF, if it is a VF or subfunction and the PF can be seen from here.
  std::string parent_path;

  bool operator==(const Function&) const = default;
};

struct Interface {
  Link link;
  Function function;
  /// Which of the function's ports it is, from 0.
  unsigned port = 0;
};

struct RdmaDevice {
  std::string name;
  /// Differs whenever the device has been registered anew.
  std::uint64_t generation = 0;
  Function function;
  /// For each of its first two ports, whether it carries RoCE.
  std::vector<bool> roce_ports;
  /// For a device that shares its function with no interface: the index of the one it uses.
  int link_index = 0;
  /// For a device in another namespace: the one file that shows its name from here.
  std::string name_file;
  /// Ethernet without RoCE, as in switchdev mode. The VFs of its port do have RoCE.
  bool is_raw = false;
  /// Where its function has one interface and it has two ports: the index of the second's.
  int second_link_index = 0;
  /// The same for all functions of one card.
  std::uint64_t card = 0;
  /// Its function has no interface in any namespace.
  bool has_no_interface = false;
};

/// What the kernel lists, not yet related to each other.
struct Inventory {
  std::vector<Interface> interfaces;
  std::vector<RdmaDevice> rdma_devices;
  /// By name: why an interface or RDMA device is in neither list.
  std::map<std::string, std::string> unreadable;
};

}  // namespace rdma_qos
