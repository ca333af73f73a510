#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include <fmt/format.h>

#include "rdma_qos/base/ranges.hpp"

namespace rdma_qos {

struct Ipv4Address {
  /// In the host's byte order.
  std::uint32_t bits = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this generates
  auto operator<=>(const Ipv4Address&) const = default;
};

/// An address with its prefix length. It is a subnet if the host bits are zero.
struct Ipv4Prefix {
  Ipv4Address address;
  unsigned length = 32;

  Ipv4Prefix subnet() const {
    return {{length == 0 ? 0 : address.bits >> (32 - length) << (32 - length)}, length};
  }
  bool contains(Ipv4Address other) const { return Ipv4Prefix{other, length}.subnet() == subnet(); }
  bool overlaps(Ipv4Prefix other) const {
    return contains(other.address) || other.contains(address);
  }
  bool operator==(const Ipv4Prefix&) const = default;
};

inline std::string to_string(Ipv4Address address) {
  const std::uint32_t bits = address.bits;
  return fmt::format("{}.{}.{}.{}", bits >> 24U, bits >> 16U & 0xffU, bits >> 8U & 0xffU,
                     bits & 0xffU);
}

inline std::string to_string(Ipv4Prefix prefix) {
  return fmt::format("{}/{}", to_string(prefix.address), prefix.length);
}

/// The protocol number that marks our rules and routes. iproute2 has no name for it.
inline constexpr std::uint8_t kRoutingProtocol = 213;
inline constexpr std::uint32_t kSourceRulePriority = 4791;

/// Packets from this address look in this table first.
struct SourceRule {
  Ipv4Address source;
  std::uint32_t table = 0;

  bool operator==(const SourceRule&) const = default;
};

struct SubnetRoute {
  Ipv4Prefix subnet;
  Ipv4Address source;
  int link_index = 0;
  std::uint32_t table = 0;
  bool is_ours = true;

  bool operator==(const SubnetRoute&) const = default;
};

struct NextHop {
  int link_index = 0;
  bool has_gateway = false;
};

}  // namespace rdma_qos
