#pragma once

#include <cstdint>

#include "rdma_qos/model/ipv4.hpp"

namespace rdma_qos {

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

}  // namespace rdma_qos
