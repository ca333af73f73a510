#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/model/qos.hpp"
#include "rdma_qos/model/routing.hpp"

namespace rdma_qos {

/// What makes a network interface what it is; a carrier change leaves all of this alone.
struct Link {
  int index = 0;
  std::string name;
  std::vector<std::string> altnames;
  bool is_ethernet = false;
  /// "bond", "vlan", "veth" and so on; empty for hardware.
  std::string kind;
  /// The index of the bond or bridge that it is a member of, or 0.
  int master = 0;
  /// The index of the interface that a VLAN sits on, or 0.
  int lower = 0;
  std::string physical_port_name;

  bool operator==(const Link&) const = default;
};

/// The kinds of link that stand on ports.
inline constexpr std::array<std::string_view, 3> kUpperKinds{"bond", "team", "vlan"};

struct LinkState {
  Link link;
  bool is_up = false;
  bool has_carrier = false;
  /// False while its bond, having seen the link go, does not use it yet.
  bool usable_by_bond = true;
  unsigned carrier_changes = 0;
  unsigned mtu = 0;
  unsigned max_mtu = 0;
  /// A VLAN's, by socket priority. What it lacks gets priority 0.
  std::map<unsigned, Priority> egress_map;
  /// Its root queueing discipline is mqprio, whose classes rdma_cm takes for priorities.
  bool has_mqprio = false;
  /// It carries our temporary altname, which `link.altnames` leaves out.
  bool is_pinned = false;

  bool is_live() const { return has_carrier && usable_by_bond; }
};

struct LinkAddresses {
  std::vector<Ipv4Prefix> ipv4;
  bool has_ipv6_link_local = false;
  bool has_routable_ipv6 = false;

  bool is_reachable() const { return !ipv4.empty() || has_routable_ipv6; }
  bool operator==(const LinkAddresses&) const = default;
};

/// By interface index; an interface without any address has no entry.
using AddressTable = std::map<int, LinkAddresses>;

}  // namespace rdma_qos
