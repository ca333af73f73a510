#include <arpa/inet.h>
#include <linux/rtnetlink.h>

#include "kernel/messages.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
void add_address(Bytes payload, AddressTable& table) {
  const std::optional<ifaddrmsg> header = decode_as<ifaddrmsg>(payload);
  if (!header) {
    return;
  }
  const auto index = static_cast<int>(header->ifa_index);
  if (header->ifa_family == AF_INET6 && (header->ifa_flags & IFA_F_DADFAILED) == 0) {
    table[index].has_ipv6_link_local |= header->ifa_scope == RT_SCOPE_LINK;
    table[index].has_routable_ipv6 |= header->ifa_scope < RT_SCOPE_LINK;
  }
  for (const Attribute& attribute : attributes_in(payload, sizeof(ifaddrmsg))) {
    const std::optional<std::uint32_t> bits = attribute.as<std::uint32_t>();
    if (header->ifa_family == AF_INET && attribute.type == IFA_LOCAL && bits &&
        header->ifa_prefixlen <= 32) {
      table[index].ipv4.push_back({{ntohl(*bits)}, header->ifa_prefixlen});
    }
  }
}

Result<AddressTable> LinuxKernel::addresses() {
  NetlinkRequest request(RTM_GETADDR, NLM_F_DUMP);
  request.put_header(ifaddrmsg{});
  return route_.dump<AddressTable>(request, "reading IP addresses", add_address);
}

}  // namespace rdma_qos
