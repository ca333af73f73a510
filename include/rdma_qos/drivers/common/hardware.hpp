#pragma once

#include <string>
#include <string_view>

#include "rdma_qos/kernel/pci.hpp"

namespace rdma_qos {

bool is_mellanox(const PciDevice& device);
bool predates_connectx6(const PciDevice& device);
/// "ConnectX-6 Dx", or else the PCI ids, as in "14e4:1750". Empty if they are not known.
std::string model_name(const PciDevice& device);
/// Less what differs between boards that run the same firmware, such as NVIDIA's PSID.
std::string firmware_release(std::string_view version);

bool is_omni_path(const PciDevice& device);

/// A GPU or accelerator of a make that can offer its memory to a NIC.
bool is_compute_gpu(const PciDevice& device);
bool has_peer_memory_module();
/// Whether the GPU's driver exports its memory as a dma-buf, and the kernel's RDMA can take one.
bool offers_dma_buf(const PciDevice& gpu);

}  // namespace rdma_qos
