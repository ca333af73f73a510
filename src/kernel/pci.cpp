#include "rdma_qos/kernel/pci.hpp"

#include "rdma_qos/base/files.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kPciDevicesDirectory = "/sys/bus/pci/devices/";

}  // namespace

PciDevice read_pci_device(const std::string& address) {
  const std::string path = kPciDevicesDirectory + address;
  const auto id_in = [&](const char* file, unsigned shift) {
    const Result<std::uint64_t> number = read_number(path + file);
    return static_cast<std::uint16_t>(number ? *number >> shift : 0);
  };
  return {address, path, id_in("/vendor", 0), id_in("/device", 0), id_in("/class", 8)};
}

std::vector<PciDevice> list_pci_devices() {
  std::vector<PciDevice> devices;
  for (const std::string& address : list_directory(kPciDevicesDirectory)) {
    devices.push_back(read_pci_device(address));
  }
  return devices;
}

}  // namespace rdma_qos
