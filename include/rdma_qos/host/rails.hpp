#pragma once

#include <string>
#include <vector>

#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// A RoCE interface that has a subnet in common with another interface of its VRF, or of none.
/// Linux then sends from all of them through one, and answers ARP for all of them on each.
struct Rail {
  Link link;
  /// Its addresses in such subnets.
  std::vector<Ipv4Prefix> addresses;
  /// As from `vrf_of`.
  int vrf = 0;

  /// The directory of its IPv4 sysctls, with a slash at the end.
  std::string sysctl_directory() const { return "/proc/sys/net/ipv4/conf/" + link.name + "/"; }
};

/// The index of the VRF that an interface is in, or 0.
int vrf_of(Kernel& kernel, const Link& link);

std::vector<Rail> rails_of(Kernel& kernel, const Member& member, const AddressTable& addresses);

/// Whether the port or an interface above it has an address that is not link-local.
bool has_address(const Nic& nic, const AddressTable& addresses);

/// The interfaces that carry a port's RoCE addresses: the bond or VLAN that its group names; else
/// those of the port and its uppers that have an IPv4 address; else its bond; else the port.
std::vector<Link> ip_interfaces_of(const Member& member, const AddressTable& addresses);

}  // namespace rdma_qos
