#include "drivers/mlx5/mlx5.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint16_t kPciVendorMellanox = 0x15b3;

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
      std::ranges::find(kConnectXModels, device.device, &ConnectXModel::device);
  return device.vendor == kPciVendorMellanox && found != kConnectXModels.end() ? found : nullptr;
}

bool is_omni_path(const PciDevice& device) {
  return device.vendor == 0x8086 && (device.device == 0x24f0 || device.device == 0x24f1);
}

}  // namespace

std::string_view connectx_model_name(const PciDevice& device) {
  const ConnectXModel* const model = connectx_model_of(device);
  return model != nullptr ? model->name : "";
}

FindingList check_connectx_adapters(const std::vector<Adapter>& adapters) {
  FindingList findings;
  bool has_mellanox = false;
  for (const auto& [device, port] : adapters) {
    has_mellanox = has_mellanox || device.vendor == kPciVendorMellanox;
    if (const ConnectXModel* const model = connectx_model_of(device);
        model != nullptr && model->generation < 6) {
      findings.push_back({Finding::Level::kAdvice, "adapter_generation", port,
                          fmt::format("it is a {}", model->name),
                          "IBM Storage Scale asks for ConnectX-6 or later for RoCE",
                          "for Storage Scale, use a later adapter"});
    }
  }
  for (const PciDevice& device : has_mellanox ? list_pci_devices() : std::vector<PciDevice>()) {
    if (is_omni_path(device)) {
      findings.push_back({Finding::Level::kWarning, "omni_path", device.address,
                          "an Omni-Path adapter is in the same host as a Mellanox one",
                          "IBM Storage Scale does not support the two together",
                          "take one kind out of this host"});
    }
  }
  return findings;
}

}  // namespace rdma_qos
