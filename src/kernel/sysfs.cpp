#include "rdma_qos/kernel/sysfs.hpp"

#include <arpa/inet.h>

#include <cerrno>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kPciDevicesDirectory = "/sys/bus/pci/devices/";

std::optional<Ipv4Address> ipv4_in_gid(const std::string& text) {
  in6_addr gid{};
  const bool is_ipv4 = ::inet_pton(AF_INET6, text.c_str(), &gid) == 1 && IN6_IS_ADDR_V4MAPPED(&gid);
  return is_ipv4 ? std::optional(Ipv4Address{ntohl(gid.s6_addr32[3])}) : std::nullopt;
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

Result<std::vector<RoceV2Gid>> list_roce_v2_gids(const std::string& port_path) {
  const std::vector<std::string> slots = list_directory(port_path + "/gids");
  if (slots.empty()) {
    return Error{ENOENT, port_path + "/gids cannot be read"};
  }
  std::vector<RoceV2Gid> gids;
  for (const std::string& slot : slots) {
    const auto text_in = [&](std::string_view directory) {
      // An empty slot refuses to be read.
      return std::string(
          trim(read_file(fmt::format("{}/{}/{}", port_path, directory, slot)).value_or("")));
    };
    if (text_in("gid_attrs/types") == "RoCE v2") {
      gids.push_back({text_in("gid_attrs/ndevs"), ipv4_in_gid(text_in("gids")),
                      !text_in("gids").starts_with("fe80:"), slot});
    }
  }
  return gids;
}

}  // namespace rdma_qos
