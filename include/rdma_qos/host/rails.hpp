#pragma once

#include <string>
#include <vector>

#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// A RoCE interface that has a subnet in common with another interface. Linux then sends from all
/// of them through one, and answers ARP for all of them on each.
struct Rail {
  Link link;
  /// Its addresses in such subnets.
  std::vector<Ipv4Prefix> addresses;

  /// The directory of its IPv4 sysctls, with a slash at the end.
  std::string sysctl_directory() const { return "/proc/sys/net/ipv4/conf/" + link.name + "/"; }
};

std::vector<Rail> rails_of(const Member& member, const AddressTable& addresses);

/// The interfaces that carry a port's RoCE addresses: the bond or VLAN that its group names; else
/// those of the port and its uppers that have an IPv4 address; else its bond; else the port.
std::vector<Link> ip_interfaces_of(const Member& member, const AddressTable& addresses);

}  // namespace rdma_qos
