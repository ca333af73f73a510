#include "rdma_qos/kernel/sysfs.hpp"

#include <arpa/inet.h>

#include <cerrno>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kPciDevicesDirectory = "/sys/bus/pci/devices/";

RoceV2Gid gid_from(const std::string& text) {
  in6_addr gid{};
  ::inet_pton(AF_INET6, text.c_str(), &gid);
  if (IN6_IS_ADDR_V4MAPPED(&gid)) {
    const Ipv4Address ipv4{ntohl(gid.s6_addr32[3])};
    return {.address = to_string(ipv4), .ipv4 = ipv4, .is_routable = true};
  }
  std::array<char, INET6_ADDRSTRLEN> address{};
  return {.address = ::inet_ntop(AF_INET6, &gid, address.data(), address.size()),
          .is_routable = !text.starts_with("fe80:")};
}

}  // namespace

PciDevice read_pci_device(const std::string& address) {
  const std::string path = kPciDevicesDirectory + address;
  const auto id_in = [&](const char* file, unsigned shift) {
    return static_cast<std::uint16_t>(read_number(path + file).value_or(0) >> shift);
  };
  return {address, path, id_in("/vendor", 0), id_in("/device", 0), id_in("/class", 8)};
}

std::vector<PciDevice> list_pci_devices() {
  return transformed(list_directory(kPciDevicesDirectory), read_pci_device);
}

Result<std::vector<RoceV2Gid>> list_roce_v2_gids(Kernel& kernel, const std::string& port_path,
                                                 unsigned most_empty) {
  std::vector<RoceV2Gid> gids;
  for (unsigned slot = 0, empty = 0; empty < most_empty; ++slot) {
    const auto read = [&](std::string_view directory) {
      return kernel.read_file(fmt::format("{}/{}/{}", port_path, directory, slot))
          .transform([](const std::string& text) { return std::string(trim(text)); });
    };
    // An empty slot refuses to be read.
    const Result<std::string> type = read("gid_attrs/types");
    if (!type && !type.failed_with(EINVAL)) {
      return slot > 0 ? Result<std::vector<RoceV2Gid>>(gids)
                      : Error{ENOENT, port_path + "/gids cannot be read"};
    }
    empty = type ? 0 : empty + 1;
    if (type.value_or("") == "RoCE v2") {
      RoceV2Gid& gid = gids.emplace_back(gid_from(read("gids").value_or("")));
      gid.interface = read("gid_attrs/ndevs").value_or("");
      gid.index = slot;
    }
  }
  return gids;
}

}  // namespace rdma_qos
