#include "rdma_qos/host/rails.hpp"

#include <algorithm>

#include "rdma_qos/host/ip_interfaces.hpp"

namespace rdma_qos {
namespace {

bool is_shared(Ipv4Prefix prefix, int own_index, const AddressTable& addresses) {
  return prefix.length < 32 &&
         std::any_of(addresses.begin(), addresses.end(), [&](const auto& other) {
           return other.first != own_index &&
                  std::any_of(other.second.ipv4.begin(), other.second.ipv4.end(),
                              [&](Ipv4Prefix theirs) {
                                return theirs.length < 32 && theirs.overlaps(prefix);
                              });
         });
}

}  // namespace

std::vector<Rail> rails_of(const Member& member, const AddressTable& addresses) {
  std::vector<Rail> rails;
  for (const Link& link : ip_interfaces_of(member, addresses)) {
    const auto own = addresses.find(link.index);
    Rail rail{link, own != addresses.end() ? own->second.ipv4 : std::vector<Ipv4Prefix>{}};
    std::erase_if(rail.addresses,
                  [&](Ipv4Prefix prefix) { return !is_shared(prefix, link.index, addresses); });
    if (!rail.addresses.empty()) {
      rails.push_back(std::move(rail));
    }
  }
  return rails;
}

}  // namespace rdma_qos
