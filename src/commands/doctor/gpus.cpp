#include "commands/doctor/host_checks.hpp"
#include "commands/doctor/managed.hpp"
#include "rdma_qos/drivers/common/hardware.hpp"

namespace rdma_qos {

FindingList check_gpus(const CheckContext& host) {
  FindingList findings;
  if (managed_members_of(host).empty() || has_peer_memory_module()) {
    return findings;
  }
  for (const PciDevice& device : list_pci_devices()) {
    if (is_compute_gpu(device) && !offers_dma_buf(device)) {
      findings.push_back({Finding::Level::kAdvice, "gpu_direct", device.address,
                          "a GPU with neither a peer-memory module nor dma-buf support",
                          "the NIC cannot reach its memory, so transfers are copied through the "
                          "host's",
                          "modprobe nvidia-peermem, or use NVIDIA's open kernel modules or amdgpu "
                          "on Linux 5.12 or later"});
    }
  }
  return findings;
}

}  // namespace rdma_qos
