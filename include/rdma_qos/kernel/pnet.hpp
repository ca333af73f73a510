#pragma once

#include <string>
#include <vector>

#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

/// An RDMA port that SMC-R can use.
struct SmcPort {
  std::string device;
  /// From 1.
  unsigned port = 1;
  /// From the hardware or the PNET table; empty if it has none.
  std::string pnet_id;
};

struct PnetInterface {
  std::string name;
  std::string pnet_id;
};

/// Neither of these can load the smc module: without it they give ENOENT.
Result<std::vector<SmcPort>> list_smc_ports();
/// The interfaces in the PNET table, which need not exist. It has no hardware IDs.
Result<std::vector<PnetInterface>> list_pnet_interfaces();

/// The ID that IBM Z's I/O configuration gives a PCI or OSA interface; empty if it has none.
std::string hardware_pnet_id(const std::string& interface, const std::string& sysfs = "/sys");

}  // namespace rdma_qos
