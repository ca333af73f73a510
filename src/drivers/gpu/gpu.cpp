#include "rdma_qos/drivers/gpu/gpu.hpp"

#include <filesystem>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint16_t kPciVendorAmd = 0x1002;
constexpr std::uint16_t kPciVendorNvidia = 0x10de;

bool kernel_rdma_takes_dma_buf() {
  constexpr std::pair<std::uint64_t, std::uint64_t> kFirstRelease{5, 12};
  const auto parts = split(read_file("/proc/sys/kernel/osrelease").value_or(""), ".-");
  return parts.size() >= 2 && std::pair(parse_unsigned(parts[0]).value_or(0),
                                        parse_unsigned(parts[1]).value_or(0)) >= kFirstRelease;
}

/// Whether the GPU's driver exports its memory as a dma-buf, and the kernel's RDMA can take one.
bool offers_dma_buf(const PciDevice& gpu) {
  std::error_code ignored;
  const std::string driver =
      std::filesystem::read_symlink(gpu.path + "/driver", ignored).filename();
  // Of NVIDIA's two kernel modules only the open one does; the other taints as proprietary.
  const Result<std::string> taint = read_file(gpu.path + "/driver/module/taint");
  const bool is_open_nvidia = driver == "nvidia" && taint && taint->find('P') == std::string::npos;
  return (is_open_nvidia || driver == "amdgpu") && kernel_rdma_takes_dma_buf();
}

}  // namespace

bool is_compute_gpu(const PciDevice& device) {
  constexpr unsigned kDisplay = 0x03;
  constexpr unsigned kAccelerator = 0x12;
  const unsigned base_class = device.device_class >> 8U;
  return (device.vendor == kPciVendorNvidia || device.vendor == kPciVendorAmd) &&
         (base_class == kDisplay || base_class == kAccelerator);
}

std::vector<std::string> compute_gpu_paths() {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const PciDevice& device : list_pci_devices()) {
    if (is_compute_gpu(device)) {
      paths.push_back(std::filesystem::canonical(device.path, ignored));
    }
  }
  return paths;
}

FindingList check_gpu_direct(Kernel& kernel) {
  FindingList findings;
  if (kernel.has_module("nvidia_peermem") || kernel.has_module("nv_peer_mem") ||
      !kernel.list_directory("/sys/kernel/mm/memory_peers").empty()) {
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
