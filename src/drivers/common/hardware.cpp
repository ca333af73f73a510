#include "rdma_qos/drivers/common/hardware.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/system.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint16_t kPciVendorAmd = 0x1002;
constexpr std::uint16_t kPciVendorNvidia = 0x10de;
constexpr std::uint16_t kPciVendorMellanox = 0x15b3;
constexpr std::uint16_t kPciVendorIntel = 0x8086;

struct ConnectXModel {
  std::uint16_t device;
  std::string_view name;
  unsigned generation;
};

constexpr auto kConnectXModels = std::to_array<ConnectXModel>({
    {0x1003, "ConnectX-3", 3},
    {0x1004, "ConnectX-3 VF", 3},
    {0x1007, "ConnectX-3 Pro", 3},
    {0x1013, "ConnectX-4", 4},
    {0x1014, "ConnectX-4 VF", 4},
    {0x1015, "ConnectX-4 Lx", 4},
    {0x1016, "ConnectX-4 Lx VF", 4},
    {0x1017, "ConnectX-5", 5},
    {0x1018, "ConnectX-5 VF", 5},
    {0x1019, "ConnectX-5 Ex", 5},
    {0x101a, "ConnectX-5 Ex VF", 5},
    {0x101b, "ConnectX-6", 6},
    {0x101c, "ConnectX-6 VF", 6},
    {0x101d, "ConnectX-6 Dx", 6},
    // One id serves every VF from ConnectX-6 Dx on.
    {0x101e, "ConnectX VF", 6},
    {0x101f, "ConnectX-6 Lx", 6},
    {0x1021, "ConnectX-7", 7},
    {0x1023, "ConnectX-8", 8},
    {0xa2d2, "BlueField", 5},
    {0xa2d3, "BlueField VF", 5},
    {0xa2d6, "BlueField-2", 6},
    {0xa2dc, "BlueField-3", 7},
});

const ConnectXModel* connectx_model_of(const PciDevice& device) {
  const auto* const found =
      std::find_if(kConnectXModels.begin(), kConnectXModels.end(),
                   [&](const ConnectXModel& model) { return model.device == device.device; });
  return is_mellanox(device) && found != kConnectXModels.end() ? found : nullptr;
}

bool kernel_rdma_takes_dma_buf() {
  constexpr std::pair<std::uint64_t, std::uint64_t> kFirstRelease{5, 12};
  const Result<std::string> release = read_file("/proc/sys/kernel/osrelease");
  const std::vector<std::string> parts = split(release ? *release : "", ".-");
  return parts.size() >= 2 && std::pair(parse_unsigned(parts[0]).value_or(0),
                                        parse_unsigned(parts[1]).value_or(0)) >= kFirstRelease;
}

}  // namespace

bool is_mellanox(const PciDevice& device) {
  return device.vendor == kPciVendorMellanox;
}

bool predates_connectx6(const PciDevice& device) {
  const ConnectXModel* const model = connectx_model_of(device);
  return model != nullptr && model->generation < 6;
}

std::string model_name(const PciDevice& device) {
  if (const ConnectXModel* const model = connectx_model_of(device)) {
    return std::string(model->name);
  }
  return device.vendor == 0 ? "" : fmt::format("{:04x}:{:04x}", device.vendor, device.device);
}

std::string firmware_release(std::string_view version) {
  return std::string(version.substr(0, version.find(" (")));
}

bool is_omni_path(const PciDevice& device) {
  return device.vendor == kPciVendorIntel && (device.device == 0x24f0 || device.device == 0x24f1);
}

bool is_compute_gpu(const PciDevice& device) {
  constexpr unsigned kDisplay = 0x03;
  constexpr unsigned kAccelerator = 0x12;
  const unsigned base_class = device.device_class >> 8U;
  return (device.vendor == kPciVendorNvidia || device.vendor == kPciVendorAmd) &&
         (base_class == kDisplay || base_class == kAccelerator);
}

bool has_peer_memory_module() {
  return module_is_loaded("nvidia_peermem") || module_is_loaded("nv_peer_mem") ||
         !list_directory("/sys/kernel/mm/memory_peers").empty();
}

bool offers_dma_buf(const PciDevice& gpu) {
  const std::string driver = base_name(resolve_path(gpu.path + "/driver"));
  // Of NVIDIA's two kernel modules only the open one does; the other taints as proprietary.
  const Result<std::string> taint = read_file(gpu.path + "/driver/module/taint");
  const bool is_open_nvidia = driver == "nvidia" && taint && taint->find('P') == std::string::npos;
  return (is_open_nvidia || driver == "amdgpu") && kernel_rdma_takes_dma_buf();
}

}  // namespace rdma_qos
