#include "rdma_qos/host/rails.hpp"

#include <algorithm>
#include <iterator>

namespace rdma_qos {
namespace {

bool is_shared(Kernel& kernel, Ipv4Prefix prefix, const Rail& rail, const AddressTable& addresses) {
  const auto overlaps = [&](Ipv4Prefix theirs) {
    return theirs.length < 32 && theirs.overlaps(prefix);
  };
  return prefix.length < 32 &&
         std::ranges::any_of(
             addresses,
             [&](const auto& other) {
               return other.first != rail.link.index &&
                      std::ranges::any_of(other.second.ipv4, overlaps) &&
                      vrf_of(kernel, kernel.link(other.first).value_or({}).link) == rail.vrf;
             });
}

bool is_addressed(const Link& link, const AddressTable& addresses) {
  return addresses.contains(link.index) && addresses.at(link.index).is_reachable();
}

std::vector<Link> candidates_of(const Member& member) {
  const std::vector<Link>& named = member.named_uppers;
  const std::vector<Link>& uppers = member.nic.uppers;
  std::vector<Link> links;
  if (named.empty()) {
    links = uppers;
    links.insert(links.begin(), member.nic.link.value());
  }
  // A named bond stands for its VLANs too, and a named VLAN not for the bond beneath it.
  for (const Link& link : named) {
    const auto sits_on_it = [&](const Link& above) {
      return above.lower == link.index || link.master == above.index;
    };
    if (std::ranges::none_of(named, sits_on_it)) {
      links.push_back(link);
      std::ranges::copy_if(uppers, std::back_inserter(links),
                           [&](const Link& upper) { return upper.lower == link.index; });
    }
  }
  return links;
}

}  // namespace

int vrf_of(Kernel& kernel, const Link& link) {
  const Link master = link.master != 0 ? kernel.link(link.master).value_or({}).link : link;
  return master.kind == "vrf" ? master.index : 0;
}

std::vector<Rail> rails_of(Kernel& kernel, const Member& member, const AddressTable& addresses) {
  std::vector<Rail> rails;
  for (const Link& link : ip_interfaces_of(member, addresses)) {
    const auto own = addresses.find(link.index);
    Rail rail{link, own != addresses.end() ? own->second.ipv4 : std::vector<Ipv4Prefix>{},
              vrf_of(kernel, link)};
    std::erase_if(rail.addresses,
                  [&](Ipv4Prefix prefix) { return !is_shared(kernel, prefix, rail, addresses); });
    if (!rail.addresses.empty()) {
      rails.push_back(std::move(rail));
    }
  }
  return rails;
}

bool has_address(const Nic& nic, const AddressTable& addresses) {
  const auto has_one = [&](const Link& link) { return is_addressed(link, addresses); };
  return nic.link && (has_one(*nic.link) || std::ranges::any_of(nic.uppers, has_one));
}

std::vector<Link> ip_interfaces_of(const Member& member, const AddressTable& addresses) {
  const Nic& nic = member.nic;
  if (!nic.link) {
    return {};
  }
  std::vector<Link> links = candidates_of(member);
  const auto bond =
      std::ranges::find_if(links, [&](const Link& link) { return link.index == nic.bond; });
  const Link fallback = bond != links.end() ? *bond : links.front();
  std::erase_if(links, [&](const Link& link) { return !is_addressed(link, addresses); });
  return links.empty() ? std::vector{fallback} : links;
}

}  // namespace rdma_qos
