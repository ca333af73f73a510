#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/host/rails.hpp"

namespace rdma_qos {
namespace {

/// The kernel takes the larger of an interface's value and that for all.
Result<std::uint64_t> effective_ipv4_sysctl(const Rail& rail, const std::string& name) {
  const Result<std::uint64_t> all = read_number("/proc/sys/net/ipv4/conf/all/" + name);
  const Result<std::uint64_t> own = all ? read_number(rail.sysctl_directory() + name) : all;
  return own ? Result<std::uint64_t>(std::max(*all, *own)) : own;
}

/// With slashes, sysctl takes a dot in an interface's name for what it is.
std::string sysctl_command(const Rail& rail, std::string_view assignment) {
  return fmt::format("sysctl -w net/ipv4/conf/{}/{}", rail.link.name, assignment);
}

std::string rail_fix(const Member& member, const std::string& commands) {
  return member.desired.has(Setting::kSourceRouting)
             ? "start the daemon or run rdma-qosd --once; if this stays, look for an earlier rule "
               "in ip rule"
             : "set source_routing: true in the group, or run: " + commands;
}

/// An address in the subnet that is not this host's. Nothing is sent to it.
std::optional<Ipv4Address> neighbour_in(Ipv4Prefix prefix, const AddressTable& addresses) {
  const auto is_local = [&](Ipv4Address address) {
    return std::ranges::any_of(addresses, [&](const auto& link) {
      return contains(link.second.ipv4, address, &Ipv4Prefix::address);
    });
  };
  for (Ipv4Address candidate{prefix.subnet().address.bits + 1};
       prefix.contains({candidate.bits + 1}); ++candidate.bits) {
    if (!is_local(candidate)) {
      return candidate;
    }
  }
  return std::nullopt;
}

/// 253 to 255 are the kernel's.
int spare_table_for(const Link& link) {
  return 100 + link.index + (link.index > 150 ? 1000 : 0);
}

void check_rail_route(const CheckContext& host, const Member& member, const Rail& rail,
                      Ipv4Prefix address, const AddressTable& addresses, FindingList& findings) {
  const std::optional<Ipv4Address> neighbour = neighbour_in(address, addresses);
  if (!neighbour) {
    return;
  }
  const std::string source = to_string(address.address);
  const Result<int> outgoing =
      host.kernel.next_hop(address.address, *neighbour, rail.vrf).transform(&NextHop::link_index);
  if (outgoing && *outgoing == rail.link.index) {
    return;
  }
  const Result<LinkState> other = outgoing ? host.kernel.link(*outgoing) : outgoing.error();
  const int table = spare_table_for(rail.link);
  findings.push_back(
      {Finding::Level::kError, "source_route", rail.link.name,
       other ? fmt::format("a packet from {} to {} would leave by {}", source,
                           to_string(address.subnet()), other->link.name)
             : fmt::format("a packet from {} to {} has no way out ({})", source,
                           to_string(address.subnet()), other.error().message),
       "on a shared subnet one port then carries the traffic of all, or connections time out",
       rail.vrf != 0
           ? "give each port a VRF of its own"
           : rail_fix(
                 member,
                 fmt::format("ip route add {} dev {} src {} table {}; ip rule add from {} table {}",
                             to_string(address.subnet()), rail.link.name, source, table, source,
                             table))});
}

/// An address just outside the subnet, and in no other of this host that is as small. The peers'
/// addresses are not known, but the subnets of one rail are usually next to each other.
Ipv4Address address_beyond(Ipv4Prefix prefix, const AddressTable& addresses) {
  Ipv4Address peer = prefix.address;
  const auto is_near = [&](const auto& entry) {
    return std::ranges::any_of(entry.second.ipv4, [&](Ipv4Prefix own) {
      return own.length >= std::min(prefix.length, 30U) && own.contains(peer);
    });
  };
  for (std::uint32_t step = 4; step != 0 && std::ranges::any_of(addresses, is_near); step *= 2) {
    peer.bits = prefix.address.bits ^ step;
  }
  return peer;
}

std::string gateway_commands(const Link& link, Ipv4Prefix address, int vrf) {
  const std::string gateway =
      address.length == 30 || address.length == 31
          ? to_string(Ipv4Address{address.address.bits ^ (address.length == 31 ? 1U : 3U)})
          : "GATEWAY";
  const std::string route = fmt::format("ip route add default via {} dev {}", gateway, link.name);
  return vrf != 0 ? route + " vrf VRF"
                  : fmt::format(
                        "ip route add {0} dev {1} table {2}; {3} table {2}; ip rule add "
                        "from {4} table {2}",
                        to_string(address.subnet()), link.name, spare_table_for(link), route,
                        to_string(address.address));
}

struct RailAddress {
  std::string group;
  Link link;
  Ipv4Prefix address;
};

/// A peer outside a port's subnet is reached only through a gateway on that port.
void check_routed_rail(const CheckContext& host, const RailAddress& rail,
                       const std::vector<RailAddress>& all, const AddressTable& addresses,
                       FindingList& findings) {
  const Link& link = rail.link;
  const Ipv4Prefix address = rail.address;
  std::vector<Ipv4Address> peers{address_beyond(address, addresses)};
  for (const RailAddress& other : all) {
    if (other.group == rail.group && other.link != link && !other.address.overlaps(address)) {
      peers.push_back(neighbour_in(other.address, addresses).value_or(peers.front()));
    }
  }
  // RDMA holds a connection to its port. With no route there, the kernel takes the peer for a
  // neighbour.
  const auto lacks_gateway = [&](Ipv4Address peer) {
    const Result<NextHop> held = host.kernel.next_hop(address.address, peer, link.index);
    return held && !held->has_gateway;
  };
  // A host that has no route there at all is cabled back to back, or on one flat network.
  const Result<NextHop> free = host.kernel.next_hop(address.address, peers.front());
  const Result<LinkState> other = free ? host.kernel.link(free->link_index) : free.error();
  if (!other || other->link.index == link.index || !std::ranges::all_of(peers, lacks_gateway)) {
    return;
  }
  const int vrf = vrf_of(host.kernel, link);
  // One subnet can hold all of a group's peers, unless it has room only for the switch.
  const bool may_be_flat = address.length < 30 && peers.size() == 1;
  findings.push_back(
      {may_be_flat ? Finding::Level::kAdvice : Finding::Level::kWarning, "rail_route", link.name,
       fmt::format("it has no route to {} through its own gateway", to_string(peers.front())) +
           (vrf != 0 ? ""
                     : fmt::format("; a packet from {} would leave by {}",
                                   to_string(address.address), other->link.name)),
       "RDMA from this port reaches nothing outside its subnet: no other rail, and no routed leaf",
       "unless all its peers are in that subnet: " + gateway_commands(link, address, vrf)});
}

void check_routed_rails(const CheckContext& host, const AddressTable& addresses,
                        FindingList& findings) {
  std::set<int> examined;
  std::vector<RailAddress> rails;
  for (const Member* member : managed_members_of(host)) {
    for (const Link& link : ip_interfaces_of(*member, addresses)) {
      if (addresses.contains(link.index) && examined.insert(link.index).second) {
        const std::vector<Ipv4Prefix>& own = addresses.at(link.index).ipv4;
        for (const Ipv4Prefix& address : own) {
          // Beside another address, a /32 is a service's.
          if (address.length < 32 || own.size() == 1) {
            rails.push_back({member->group, link, address});
          }
        }
      }
    }
  }
  for (const RailAddress& rail : rails) {
    check_routed_rail(host, rail, rails, addresses, findings);
  }
}

void check_rail_sysctls(const Member& member, const Rail& rail, FindingList& findings) {
  const Result<std::uint64_t> ignore = effective_ipv4_sysctl(rail, "arp_ignore");
  const Result<std::uint64_t> filter = ignore ? effective_ipv4_sysctl(rail, "arp_filter") : ignore;
  const Result<std::uint64_t> reverse_path =
      filter ? effective_ipv4_sysctl(rail, "rp_filter") : filter;
  if (!reverse_path) {
    findings.push_back({Finding::Level::kUnknown, "arp_flux", rail.link.name,
                        reverse_path.error().message, "its ARP settings could not be judged",
                        "run it again"});
    return;
  }
  if (*ignore != 1 && *ignore != 2 && *filter == 0) {
    findings.push_back(
        {Finding::Level::kWarning, "arp_flux", rail.link.name,
         fmt::format("it shares a subnet, and in effect arp_ignore is {} and arp_filter 0",
                     *ignore),
         "it answers ARP for the other ports' addresses, so their traffic arrives here",
         rail_fix(member, sysctl_command(rail, "arp_ignore=1") + "; " +
                              sysctl_command(rail, "arp_announce=2"))});
  }
  if (*reverse_path == 1) {
    findings.push_back(
        {Finding::Level::kWarning, "rp_filter", rail.link.name,
         "it shares a subnet, and in effect rp_filter is 1",
         "strict filtering drops what arrives on a port that the answer would not leave by",
         rail_fix(member, sysctl_command(rail, "rp_filter=2"))});
  }
}

}  // namespace

FindingList check_multi_rail(const CheckContext& host) {
  const Result<AddressTable> addresses = host.kernel.addresses();
  if (!addresses) {
    return {{Finding::Level::kUnknown, "source_route", "", addresses.error().message,
             "shared subnets could not be looked for", "run it again"}};
  }
  FindingList findings;
  check_routed_rails(host, *addresses, findings);
  std::set<int> examined;
  for (const Member& member : host.assignment.members) {
    for (const Rail& rail :
         member.is_managed() ? rails_of(host.kernel, member, *addresses) : std::vector<Rail>{}) {
      if (!examined.insert(rail.link.index).second) {
        continue;
      }
      check_rail_sysctls(member, rail, findings);
      if (const Result<LinkState> link = host.kernel.link(rail.link.index); link && !link->is_up) {
        findings.push_back({Finding::Level::kUnknown, "source_route", rail.link.name,
                            "it is set down", "it has no routes to judge", "set it up"});
        continue;
      }
      for (const Ipv4Prefix& address : rail.addresses) {
        check_rail_route(host, member, rail, address, *addresses, findings);
      }
    }
  }
  return findings;
}

}  // namespace rdma_qos
