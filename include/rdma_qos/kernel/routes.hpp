#pragma once

#include <vector>

#include "rdma_qos/kernel/netlink_socket.hpp"
#include "rdma_qos/model/routing.hpp"

namespace rdma_qos {

/// Only those with our protocol number.
Result<std::vector<SourceRule>> list_our_rules();
/// The IPv4 routes of one table, whoever made them.
Result<std::vector<SubnetRoute>> list_routes(std::uint32_t table);

// These carry our protocol number, so a deletion cannot match anyone else's.
Result<> change_rule(const SourceRule& rule, bool add);
Result<> change_route(const SubnetRoute& route, bool add);

/// The interface by which the kernel would send from one address to another.
Result<int> outgoing_link(NetlinkSocket& route, Ipv4Address from, Ipv4Address to);

/// Whether an event is a new or lost IPv4 subnet, or the loss of one of our rules or routes.
bool concerns_source_routing(const NetlinkMessage& message);

}  // namespace rdma_qos
