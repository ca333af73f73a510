#pragma once

#include <vector>

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/kernel/addresses.hpp"

namespace rdma_qos {

/// The interfaces that carry a port's RoCE addresses: the bond or VLAN that its group names; else
/// those of the port and its uppers that have an IPv4 address; else its bond; else the port.
std::vector<Link> ip_interfaces_of(const Member& member, const AddressTable& addresses);

}  // namespace rdma_qos
