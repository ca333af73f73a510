#include "rdma_qos/host/ip_interfaces.hpp"

#include <algorithm>

namespace rdma_qos {

std::vector<Link> ip_interfaces_of(const Member& member, const AddressTable& addresses) {
  const Nic& nic = member.nic;
  if (!nic.link) {
    return {};
  }
  const auto lacks_address = [&](const Link& link) {
    const auto found = addresses.find(link.index);
    return found == addresses.end() || found->second.ipv4.empty();
  };
  const bool is_named = !member.named_uppers.empty();
  std::vector<Link> links = is_named ? member.named_uppers : nic.uppers;
  if (is_named) {
    // A named bond stands for its VLANs too, and a named VLAN not for the bond beneath it.
    links = {member.named_uppers.back()};
    std::copy_if(
        nic.uppers.begin(), nic.uppers.end(), std::back_inserter(links),
        [&](const Link& upper) { return upper.lower == member.named_uppers.back().index; });
  } else {
    links.insert(links.begin(), *nic.link);
  }
  const auto bond = std::find_if(links.begin(), links.end(),
                                 [&](const Link& link) { return link.index == nic.bond; });
  const Link fallback = bond != links.end() ? *bond : links.front();
  std::erase_if(links, lacks_address);
  return links.empty() ? std::vector{fallback} : links;
}

}  // namespace rdma_qos
