#pragma once

#include <string>
#include <vector>

#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

struct OwnPort {
  const Member* member = nullptr;
  /// Those that have a RoCE v2 GID and are not link-local, IPv4 first.
  std::vector<std::string> addresses;
};

/// In PCI order.
std::vector<OwnPort> own_ports(Kernel& kernel, const std::vector<Member>& members);

/// Null if none has that address.
const OwnPort* port_with(const std::vector<OwnPort>& ports, const std::string& address);

/// Those of a group, without the VFs that only inherit it.
std::vector<Member> ports_of_group(const Assignment& assignment, const std::string& group);

}  // namespace rdma_qos
