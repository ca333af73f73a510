#include <algorithm>
#include <cerrno>
#include <map>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/host/rails.hpp"
#include "rdma_qos/kernel/sysfs.hpp"

namespace rdma_qos {
namespace {

/// A port, bond or VLAN that carries RoCE addresses, and the managed ports beneath it.
struct RoceCarrier {
  Link link;
  LinkAddresses addresses;
  std::vector<const Member*> ports;
};

std::map<int, RoceCarrier> roce_carriers_of(const CheckContext& host, const AddressTable& table) {
  const std::vector<const Member*> members = managed_members_of(host);
  std::map<int, RoceCarrier> carriers;
  for (const Member* member : members) {
    if (member->nic.rdma && member->nic.rdma->is_raw) {
      continue;
    }
    // With SR-IOV the addresses may all be in pods or virtual machines.
    const bool may_be_bare =
        member->nic.is_vf() || contains(host.topology.nics, member->nic.id, &Nic::parent_id);
    for (const Link& link : ip_interfaces_of(*member, table)) {
      const auto found = table.find(link.index);
      const LinkAddresses addresses = found != table.end() ? found->second : LinkAddresses{};
      if (!may_be_bare || addresses.is_reachable()) {
        carriers.try_emplace(link.index, RoceCarrier{link, addresses, {}})
            .first->second.ports.push_back(member);
      }
    }
  }
  return carriers;
}

bool ipv6_is_disabled_for(const std::string& interface) {
  return read_number("/proc/sys/net/ipv6/conf/" + interface + "/disable_ipv6").value_or(0) != 0;
}

Finding disabled_ipv6_finding(const std::string& subject, std::string seen, std::string fix) {
  return {Finding::Level::kWarning,
          "disable_ipv6",
          subject,
          std::move(seen),
          "without IPv6 an interface has no link-local address, which IBM Storage Scale requires",
          std::move(fix)};
}

void find_host_ipv6_faults(FindingList& findings) {
  if (!path_exists("/proc/sys/net/ipv6")) {
    findings.push_back(
        disabled_ipv6_finding("", "the kernel runs without IPv6", "boot without ipv6.disable=1"));
  }
  for (const std::string scope : {"all", "default"}) {
    if (ipv6_is_disabled_for(scope)) {
      const std::string key = "net.ipv6.conf." + scope + ".disable_ipv6";
      findings.push_back(disabled_ipv6_finding(
          "", key + " is set", "sysctl -w " + key + "=0, and the same in /etc/sysctl.d"));
    }
  }
}

void find_path_mtu_fault(FindingList& findings) {
  if (const Result<std::uint64_t> value = read_number("/proc/sys/net/ipv4/ip_no_pmtu_disc");
      value && *value != 0) {
    findings.push_back({Finding::Level::kWarning, "path_mtu_discovery", "",
                        fmt::format("net.ipv4.ip_no_pmtu_disc is {}", *value),
                        "a host with jumbo frames needs path MTU discovery to reach networks that "
                        "have smaller ones",
                        "sysctl -w net.ipv4.ip_no_pmtu_disc=0, and the same in /etc/sysctl.d"});
  }
}

void find_address_faults(const RoceCarrier& carrier, const LinkState& state,
                         FindingList& findings) {
  const std::string& name = carrier.link.name;
  if (!state.has_carrier || !state.is_up) {
    findings.push_back(
        {Finding::Level::kWarning, "link", name, state.is_up ? "it has no carrier" : "it is down",
         "it carries no traffic",
         state.is_up ? "check the cable and the switch's port" : "ip link set " + name + " up"});
  }
  if (!carrier.addresses.is_reachable()) {
    findings.push_back({Finding::Level::kWarning, "ipv4_address", name,
                        "it has no IPv4 address, and no IPv6 address beyond its link",
                        "rdma_cm finds a port by its address",
                        "give it one in the network manager, or take it out of the group"});
  }
}

void find_storage_scale_faults(const RoceCarrier& carrier, const LinkState& state,
                               FindingList& findings) {
  const std::string& name = carrier.link.name;
  if (carrier.addresses.is_reachable() && carrier.addresses.ipv4.empty()) {
    findings.push_back({Finding::Level::kAdvice, "ipv4_address", name, "it has IPv6 addresses only",
                        "RoCE v2 works with those, but IBM Storage Scale requires IPv4",
                        "give it an IPv4 address only if it serves Storage Scale"});
  }
  if (ipv6_is_disabled_for(name)) {
    // Slashes keep the dot in a VLAN's name from being taken for a separator.
    findings.push_back(
        disabled_ipv6_finding(name, "its disable_ipv6 is set",
                              "sysctl -w net/ipv6/conf/" + name +
                                  "/disable_ipv6=0, and enable IPv6 in the network manager"));
  } else if (state.is_up && state.has_carrier && !carrier.addresses.has_ipv6_link_local) {
    findings.push_back({Finding::Level::kWarning, "link_local_address", name,
                        "it has no IPv6 link-local address",
                        "IBM Storage Scale requires one on each RoCE interface",
                        "have the network manager make one: ipv6.method link-local for "
                        "NetworkManager, LinkLocalAddressing=ipv6 for systemd-networkd"});
  }
}

/// Of all the ports together, since a bond's GIDs are only on the members that it uses.
Result<std::vector<RoceV2Gid>> gids_of_carrier(Kernel& kernel, const RoceCarrier& carrier) {
  Result<std::vector<RoceV2Gid>> all = Error{ENODEV, "it has no RDMA device on this host"};
  for (const Member* port : carrier.ports) {
    const std::optional<RdmaPort>& rdma = port->nic.rdma;
    if (!rdma || rdma->is_in_pod()) {
      continue;
    }
    Result<std::vector<RoceV2Gid>> gids = list_roce_v2_gids(kernel, rdma->port_path());
    if (!gids) {
      return gids;
    }
    std::erase_if(*gids, [&](const RoceV2Gid& gid) { return gid.interface != carrier.link.name; });
    if (all) {
      gids->insert(gids->end(), all->begin(), all->end());
    }
    all = std::move(gids);
  }
  return all;
}

void find_gid_faults(Kernel& kernel, const RoceCarrier& carrier, FindingList& findings) {
  if (carrier.ports.front()->desired.roce_mode() == RoceMode::kV1) {
    return;
  }
  const std::string why = "a RoCE v2 connection can start or end only at an address with a GID";
  const Result<std::vector<RoceV2Gid>> gids = gids_of_carrier(kernel, carrier);
  if (!gids) {
    findings.push_back({Finding::Level::kUnknown, "roce_v2_gid", carrier.link.name,
                        gids.error().message, why,
                        "load its RDMA driver, and check that RoCE is enabled"});
    return;
  }
  std::vector<std::string> lacking;
  for (const Ipv4Prefix& prefix : carrier.addresses.ipv4) {
    if (!contains(*gids, prefix.address, &RoceV2Gid::ipv4)) {
      lacking.push_back(to_string(prefix.address));
    }
  }
  if (carrier.addresses.ipv4.empty() && carrier.addresses.has_routable_ipv6 &&
      !contains(*gids, true, &RoceV2Gid::is_routable)) {
    lacking.emplace_back("any of its IPv6 addresses");
  }
  if (!lacking.empty()) {
    findings.push_back(
        {Finding::Level::kError, "roce_v2_gid", carrier.link.name,
         "there is no RoCE v2 GID for " + join(lacking, ", "), why,
         "remove addresses if the GID table is full, and check that the adapter has RoCE v2"});
  }
}

/// A VLAN or bond cannot send more than the ports beneath it.
unsigned least_mtu_of(const RoceCarrier& carrier, const LinkState& state,
                      const CheckContext& host) {
  unsigned mtu = state.mtu;
  for (const Member* port : carrier.ports) {
    if (const Result<LinkState> lower = host.kernel.link(port->nic.link.value().index)) {
      mtu = std::min(mtu, lower->mtu);
    }
  }
  return mtu;
}

using InterfacesByMtu = std::map<unsigned, std::vector<std::string>>;

void find_mtu_faults(const std::string& group, const InterfacesByMtu& by_mtu,
                     FindingList& findings) {
  std::vector<std::string> kinds;
  for (const auto& [mtu, names] : by_mtu) {
    kinds.push_back(
        fmt::format("{} on {} (RDMA MTU {})", mtu, join(names, ", "), rdma_mtu_for(mtu)));
    for (const std::string& name : rdma_mtu_for(mtu) < 4096 ? names : std::vector<std::string>()) {
      findings.push_back(
          {Finding::Level::kAdvice, "mtu", name,
           fmt::format("the MTU is {}, which gives an RDMA MTU of {}", mtu, rdma_mtu_for(mtu)),
           "the largest and fastest RDMA MTU, 4096, needs 4192 or more",
           "once the switches and peers take jumbo frames, set mtu: 9000 in the group"});
    }
  }
  if (kinds.size() > 1 && !group.empty()) {
    findings.push_back({Finding::Level::kWarning, "mtu_mismatch", group,
                        "the group's MTUs differ: " + join(kinds, "; "),
                        "a packet that is too large for the receiving port is dropped",
                        "set mtu in the group, and the same on its bonds and VLANs"});
  }
}

Finding unread_interface_finding(const std::string& subject, const Error& error) {
  return {Finding::Level::kUnknown,
          "link",
          subject,
          error.message,
          "addresses, GIDs and MTUs were not checked",
          "run rdma-qosd --doctor again"};
}

}  // namespace

FindingList check_interfaces(const CheckContext& host) {
  const Result<AddressTable> addresses = host.kernel.addresses();
  if (!addresses) {
    return {unread_interface_finding("", addresses.error())};
  }
  const std::map<int, RoceCarrier> carriers = roce_carriers_of(host, *addresses);
  FindingList findings;
  if (!carriers.empty()) {
    find_path_mtu_fault(findings);
  }
  if (!carriers.empty() && host.has_storage_scale) {
    find_host_ipv6_faults(findings);
  }
  std::map<std::string, InterfacesByMtu> mtus;
  for (const auto& [index, carrier] : carriers) {
    const Result<LinkState> state = host.kernel.link(index);
    if (!state) {
      findings.push_back(unread_interface_finding(carrier.link.name, state.error()));
      continue;
    }
    find_address_faults(carrier, *state, findings);
    if (host.has_storage_scale) {
      find_storage_scale_faults(carrier, *state, findings);
    }
    find_gid_faults(host.kernel, carrier, findings);
    mtus[carrier.ports.front()->group][least_mtu_of(carrier, *state, host)].push_back(
        carrier.link.name);
  }
  for (const auto& [group, by_mtu] : mtus) {
    find_mtu_faults(group, by_mtu, findings);
  }
  return findings;
}

}  // namespace rdma_qos
