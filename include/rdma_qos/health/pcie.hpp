#pragma once

#include "rdma_qos/kernel/kernel.hpp"

namespace rdma_qos {

struct PcieLink {
  double gigatransfers = 0;
  std::uint64_t lanes = 0;

  /// Less the line code, but not the headers.
  double gigabits() const {
    return gigatransfers * static_cast<double>(lanes) * (gigatransfers < 8 ? 0.8 : 128.0 / 130);
  }
};

/// One link between a card and the processor.
struct PcieHop {
  /// The address of its lower end.
  std::string device;
  PcieLink trained;
  /// The best that both ends have, or that the lower has if the upper is not known.
  PcieLink possible;
  bool knows_both_ends = false;
};

/// The card's own link first. Empty for a VF, and for a device that is not PCIe.
using PciePath = std::vector<PcieHop>;

/// A hypervisor makes up its bridges, so in a guest there is only the card's own end.
PciePath read_pcie_path(Kernel& kernel, const std::string& function_path, bool is_guest);
bool runs_in_guest(Kernel& kernel);

}  // namespace rdma_qos
