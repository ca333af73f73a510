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
      host.kernel.next_hop(address.address, *neighbour).transform(&NextHop::link_index);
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
       rail_fix(member,
                fmt::format("ip route add {} dev {} src {} table {}; ip rule add from {} table {}",
                            to_string(address.subnet()), rail.link.name, source, table, source,
                            table))});
}

/// A /31 or /30 holds only the switch, so every peer is reached through it as a gateway.
void check_routed_rail(const CheckContext& host, const Link& link, Ipv4Prefix address,
                       const AddressTable& addresses, FindingList& findings) {
  // The peers' addresses are not known. Those of one rail are usually next to each other.
  Ipv4Address peer = address.address;
  for (std::uint32_t step = 4;
       step != 0 && std::ranges::any_of(addresses,
                                        [&](const auto& entry) {
                                          return std::ranges::any_of(
                                              entry.second.ipv4, [&](Ipv4Prefix own) {
                                                return own.length >= 30 && own.contains(peer);
                                              });
                                        });
       step *= 2) {
    peer.bits = address.address.bits ^ step;
  }
  // RDMA holds a connection to its port. With no route there, the kernel takes the peer for a
  // neighbour.
  const Result<NextHop> held = host.kernel.next_hop(address.address, peer, link.index);
  const Result<NextHop> free = host.kernel.next_hop(address.address, peer);
  const Result<LinkState> other = free ? host.kernel.link(free->link_index) : free.error();
  if (!held || held->has_gateway || !other || other->link.index == link.index) {
    return;
  }
  const std::string source = to_string(address.address);
  findings.push_back(
      {Finding::Level::kWarning, "rail_route", link.name,
       fmt::format(
           "it has no route to {} through its own gateway; a packet from {} would leave by {}",
           to_string(peer), source, other->link.name),
       "RDMA from this port reaches nothing but the other end of its cable",
       fmt::format("unless that is the only peer: ip route add default via {} dev {} table {}; ip "
                   "rule add from {} table {}",
                   to_string(Ipv4Address{address.address.bits ^ (address.length == 31 ? 1U : 3U)}),
                   link.name, spare_table_for(link), source, spare_table_for(link))});
}

void check_routed_rails(const CheckContext& host, const AddressTable& addresses,
                        FindingList& findings) {
  std::set<int> examined;
  for (const Member* member : managed_members_of(host)) {
    for (const Link& link : ip_interfaces_of(*member, addresses)) {
      if (addresses.contains(link.index) && examined.insert(link.index).second) {
        for (const Ipv4Prefix& address : addresses.at(link.index).ipv4) {
          if (address.length == 30 || address.length == 31) {
            check_routed_rail(host, link, address, addresses, findings);
          }
        }
      }
    }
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
         member.is_managed() ? rails_of(member, *addresses) : std::vector<Rail>{}) {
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
