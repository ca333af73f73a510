#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "rdma_qos/kernel/kernel.hpp"

namespace rdma_qos {

struct RdmaPort {
  std::string device;
  /// From 1; 0 for an uplink among the many ports of a multiport e-switch.
  unsigned port = 1;
  std::uint64_t generation = 0;
  /// The function that the device sits on; under RoCE LAG that is one member's for all.
  std::string function_path;
  /// As in `RdmaDevice`; empty for a device in this namespace.
  std::string name_file;
  /// As in `RdmaDevice`.
  bool is_raw = false;
  std::uint64_t card = 0;

  bool is_in_pod() const { return !name_file.empty(); }
  /// By way of its function, so that no other device can be found there after a rename.
  std::string sysfs_path() const;
  std::string port_path() const { return fmt::format("{}/ports/{}", sysfs_path(), port); }
  bool still_has_name(Kernel& kernel) const;
  bool operator==(const RdmaPort&) const = default;
};

/// One port or VF. Its interface and its RDMA device come and go separately.
struct Nic {
  /// Made of the PCI address, or of the interface index where there is none; never of a name.
  std::string id;
  Function function;
  std::optional<Link> link;
  std::optional<RdmaPort> rdma;
  /// As in `Driver`.
  std::string_view rdma_stem;
  /// For a VF, the `id` of its PF.
  std::string parent_id;
  /// The bonds and VLANs above it.
  std::vector<Link> uppers;
  /// The index of the bond that it is a member of, or 0.
  int bond = 0;
  /// It sends through the interface of another function of its card, as with socket direct.
  bool is_secondary = false;
  /// Why it can never be managed: "is a representor". Empty for a usable NIC.
  std::string unfit;

  bool is_vf() const { return !function.parent_path.empty(); }
  /// Its PCI address without the function.
  std::string slot() const { return function.pci.substr(0, function.pci.rfind('.')); }
  /// The interface's name, or else the best that there is.
  std::string name() const;
  /// The interface's directory, by way of its function.
  std::string link_path() const;
  /// Whether its interface and RDMA device are still called what they were when scanned.
  bool still_has_names(Kernel& kernel) const;
  bool operator==(const Nic&) const = default;
};

}  // namespace rdma_qos
