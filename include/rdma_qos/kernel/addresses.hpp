#pragma once

#include <map>
#include <vector>

#include "rdma_qos/kernel/netlink_socket.hpp"
#include "rdma_qos/model/ipv4.hpp"

namespace rdma_qos {

struct LinkAddresses {
  std::vector<Ipv4Prefix> ipv4;
  bool has_ipv6_link_local = false;

  bool operator==(const LinkAddresses&) const = default;
};

/// By interface index; an interface without any address has no entry.
using AddressTable = std::map<int, LinkAddresses>;

/// Decodes the payload of RTM_NEWADDR.
void add_address(Bytes payload, AddressTable& table);

Result<AddressTable> list_addresses(NetlinkSocket& route);

}  // namespace rdma_qos
