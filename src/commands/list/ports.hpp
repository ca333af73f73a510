#pragma once

#include "rdma_qos/commands/common/lldp.hpp"
#include "rdma_qos/model/json.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

struct NearGpu {
  std::string pci;
  /// What the two have in common: "switch", "host bridge" or "NUMA node".
  std::string shares;

  bool operator==(const NearGpu&) const = default;
};

/// One RoCE port. Text that is not known is empty.
struct ListedPort {
  std::string name;
  std::string rdma_device;
  std::string pci;
  std::string model;
  std::string driver;
  std::string firmware;
  /// "up", "no carrier" or "down".
  std::string link;
  Rate speed;
  /// Also those of its bond and VLANs.
  std::vector<std::string> addresses;
  std::optional<std::uint64_t> numa_node;
  std::optional<NearGpu> gpu;
  /// Only with --switch.
  std::optional<Neighbour> neighbour;
  bool has_default_route = false;
  /// The class that someone has given it already.
  std::optional<Marking> tuned;
};

/// The paths are those of PCI functions under /sys/devices.
std::optional<NearGpu> nearest_gpu(const std::string& nic_path,
                                   const std::vector<std::string>& gpu_paths);

/// Tables, and then a profile to start from.
std::string port_list_text(const std::vector<ListedPort>& ports);
Json port_list_as_json(const std::vector<ListedPort>& ports);

}  // namespace rdma_qos
