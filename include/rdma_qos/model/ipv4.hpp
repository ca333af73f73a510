#pragma once

#include <compare>
#include <cstdint>
#include <string>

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

std::string to_string(Ipv4Address address);
std::string to_string(Ipv4Prefix prefix);

}  // namespace rdma_qos
