#include "rdma_qos/kernel/gids.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::optional<Ipv4Address> ipv4_in_gid(const std::string& text) {
  constexpr std::array<std::uint8_t, 12> kMapped{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  std::array<std::uint8_t, 16> bytes{};
  if (::inet_pton(AF_INET6, text.c_str(), bytes.data()) != 1 ||
      !std::equal(kMapped.begin(), kMapped.end(), bytes.begin())) {
    return std::nullopt;
  }
  Ipv4Address address;
  for (std::size_t index = kMapped.size(); index < bytes.size(); ++index) {
    address.bits = address.bits << 8U | bytes[index];
  }
  return address;
}

}  // namespace

Result<std::vector<RoceV2Gid>> list_roce_v2_gids(const std::string& port_path) {
  const std::vector<std::string> slots = list_directory(port_path + "/gids");
  if (slots.empty()) {
    return Error{ENOENT, port_path + "/gids cannot be read"};
  }
  std::vector<RoceV2Gid> gids;
  for (const std::string& slot : slots) {
    const auto text_in = [&](std::string_view directory) {
      const Result<std::string> text =
          read_file(fmt::format("{}/{}/{}", port_path, directory, slot));
      // An empty slot refuses to be read.
      return text ? std::string(trim(*text)) : std::string();
    };
    if (text_in("gid_attrs/types") == "RoCE v2") {
      gids.push_back({text_in("gid_attrs/ndevs"), ipv4_in_gid(text_in("gids"))});
    }
  }
  return gids;
}

}  // namespace rdma_qos
