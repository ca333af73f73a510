#include "rdma_qos/host/ip_interfaces.hpp"

#include <algorithm>

namespace rdma_qos {
namespace {

std::vector<Link> candidates_of(const Member& member) {
  const std::vector<Link>& named = member.named_uppers;
  const std::vector<Link>& uppers = member.nic.uppers;
  std::vector<Link> links;
  if (named.empty()) {
    links = uppers;
    links.insert(links.begin(), *member.nic.link);
  }
  // A named bond stands for its VLANs too, and a named VLAN not for the bond beneath it.
  for (const Link& link : named) {
    const auto sits_on_it = [&](const Link& above) {
      return above.lower == link.index || link.master == above.index;
    };
    if (std::none_of(named.begin(), named.end(), sits_on_it)) {
      links.push_back(link);
      std::copy_if(uppers.begin(), uppers.end(), std::back_inserter(links),
                   [&](const Link& upper) { return upper.lower == link.index; });
    }
  }
  return links;
}

}  // namespace

std::vector<Link> ip_interfaces_of(const Member& member, const AddressTable& addresses) {
  const Nic& nic = member.nic;
  if (!nic.link) {
    return {};
  }
  const auto lacks_address = [&](const Link& link) {
    const auto found = addresses.find(link.index);
    return found == addresses.end() || found->second.ipv4.empty();
  };
  std::vector<Link> links = candidates_of(member);
  const auto bond = std::find_if(links.begin(), links.end(),
                                 [&](const Link& link) { return link.index == nic.bond; });
  const Link fallback = bond != links.end() ? *bond : links.front();
  std::erase_if(links, lacks_address);
  return links.empty() ? std::vector{fallback} : links;
}

}  // namespace rdma_qos
