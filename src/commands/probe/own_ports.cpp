#include "commands/probe/own_ports.hpp"

#include <sys/utsname.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/host/rails.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/kernel/sysfs.hpp"

namespace rdma_qos {

std::vector<OwnPort> own_ports(Kernel& kernel, const std::vector<Member>& members) {
  const AddressTable table = kernel.addresses().value_or({});
  std::vector<OwnPort> ports;
  for (const Member& member : members) {
    OwnPort& port = ports.emplace_back(OwnPort{&member});
    const std::optional<RdmaPort>& rdma = member.nic.rdma;
    std::vector<RoceV2Gid> gids;
    if (rdma && !rdma->is_in_pod()) {
      gids = list_roce_v2_gids(kernel, rdma->port_path()).value_or({});
    }
    const std::vector<Link> links = ip_interfaces_of(member, table);
    for (const bool is_ipv4 : {true, false}) {
      for (const RoceV2Gid& gid : gids) {
        if (gid.is_routable && gid.ipv4.has_value() == is_ipv4 &&
            contains(links, gid.interface, &Link::name)) {
          port.addresses.push_back(gid.address);
        }
      }
    }
  }
  // Software devices have no PCI address.
  std::ranges::sort(ports, {}, [](const OwnPort& port) {
    return std::pair(port.member->nic.function.pci, port.member->nic.name());
  });
  return ports;
}

const OwnPort* port_with(const std::vector<OwnPort>& ports, const std::string& address) {
  const auto found = std::ranges::find_if(
      ports, [&](const OwnPort& port) { return contains(port.addresses, address); });
  return found != ports.end() ? &*found : nullptr;
}

std::vector<Member> ports_of_group(const Assignment& assignment, const std::string& group) {
  std::vector<Member> members = assignment.members;
  std::erase_if(members, [&](const Member& member) {
    return member.group != group || only_inherits(member, assignment);
  });
  return members;
}

/// A line with a rail too few would stop the whole rack, so such a host prints none.
ExitCode addresses_command(const Options& options, const Profile& profile) {
  LinuxKernel kernel;
  const Result<GroupOnHost, ExitCode> scanned = scan_for_group(options, profile, kernel);
  if (!scanned) {
    return scanned.error();
  }
  const auto& [group, host] = *scanned;
  const std::vector<Member> members = ports_of_group(host.assignment, group.name);
  const std::vector<OwnPort> ports = own_ports(kernel, members);
  std::vector<std::string> gaps = absences_in(host.assignment, group.name);
  std::vector<std::string> addresses;
  for (const OwnPort& port : ports) {
    const Nic& nic = port.member->nic;
    // A bond is one rail, and only the members that it uses have its GIDs.
    const bool is_in_addressed_bond = std::ranges::any_of(ports, [&](const OwnPort& other) {
      return nic.bond != 0 && other.member->nic.bond == nic.bond && !other.addresses.empty();
    });
    if (!port.addresses.empty() && !contains(addresses, port.addresses.front())) {
      addresses.push_back(port.addresses.front());
    } else if (port.addresses.empty() && !is_in_addressed_bond) {
      gaps.push_back(nic.name() + " has no address with a RoCE v2 GID");
    }
  }
  utsname system{};
  ::uname(&system);
  const std::string name = std::data(system.nodename);
  if (!gaps.empty() || addresses.empty()) {
    return fail(ExitCode::kWrong,
                fmt::format("{}, group {}: {}", name, group.name,
                            gaps.empty() ? "it has no port here" : join(gaps, "; ")));
  }
  fmt::print("{}",
             options.json
                 ? json_with_meta({{"schema", 1}, {"group", group.name}, {"addresses", addresses}},
                                  options)
                 : fmt::format("{} {}\n", printable(name), join(addresses, " ")));
  return ExitCode::kOk;
}

}  // namespace rdma_qos
