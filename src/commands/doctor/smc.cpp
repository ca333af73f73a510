#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/pnet.hpp"

namespace rdma_qos {
namespace {

/// What has one PNET ID.
struct PhysicalNetwork {
  std::set<std::string> rdma_devices;
  bool has_interface = false;
};

struct SmcSetup {
  std::vector<SmcPort> ports;
  std::map<std::string, PhysicalNetwork> networks;
};

bool has_smc_sockets() {
  return std::ranges::any_of(
      split(read_file("/proc/net/protocols").value_or(""), "\n"), [](const std::string& line) {
        const std::vector<std::string> columns = split(line, " ");
        return line.starts_with("SMC") && columns.size() > 2 && columns[2] != "0";
      });
}

Result<SmcSetup> read_smc_setup(LinuxKernel& kernel) {
  const Result<std::vector<SmcPort>> ports = list_smc_ports();
  const Result<std::vector<PnetInterface>> table = ports ? list_pnet_interfaces() : ports.error();
  const Result<std::vector<LinkState>> links = table ? kernel.links() : table.error();
  if (!links) {
    return links.error();
  }
  SmcSetup setup{.ports = *ports};
  for (const SmcPort& port : *ports) {
    setup.networks[port.pnet_id].rdma_devices.insert(port.device);
  }
  for (const LinkState& state : *links) {
    std::string id = hardware_pnet_id(state.link.name);
    const auto row = std::ranges::find(*table, state.link.name, &PnetInterface::name);
    if (id.empty() && row != table->end()) {
      id = row->pnet_id;
    }
    setup.networks[id].has_interface = true;
  }
  setup.networks.erase("");
  return setup;
}

Finding smc_port_without_id(const Nic& nic, const SmcPort& port) {
  return {.check = "smc_pnet_id",
          .subject = nic.name(),
          .seen = fmt::format("{} port {} has no PNET ID", port.device, port.port),
          .why =
              "SMC-R then uses it only for connections over its own interface, and has no "
              "second device to fail over to.",
          .fix = fmt::format("smc_pnet -a ID -D {} -P {}, or on IBM Z set the ID "
                             "in the I/O configuration.",
                             port.device, port.port)};
}

Finding smc_port_in_bond(const Nic& nic) {
  const auto bond = std::ranges::find(nic.uppers, nic.bond, &Link::index);
  return {.check = "smc_bond",
          .subject = nic.name(),
          .seen = "SMC-R links on this port would run over " +
                  (bond == nic.uppers.end() ? "a bond" : "the bond " + bond->name),
          .why =
              "SMC-R fails over between RDMA devices by itself, and looks up a bond's PNET ID "
              "and device by its first member alone.",
          .fix = "Give SMC-R two RoCE ports outside any bond, with one PNET ID."};
}

Finding smc_ignores_tos(const std::string& group, Tos tos) {
  return {
      .level = Finding::Level::kAdvice,
      .check = "smc_tos",
      .subject = group,
      .seen = fmt::format("SMC-R asks for traffic class 0, not this group's {}", tos.value()),
      .why = "It does not use rdma_cm, so the default ToS does not put it on the RDMA priority.",
      .fix =
          "Check that --query shows force_tos in effect, or make the "
          "priority of DSCP 0 lossless."};
}

void judge_physical_network(const std::string& id, const PhysicalNetwork& network,
                            FindingList& findings) {
  if (!network.has_interface) {
    findings.push_back(
        {.check = "smc_ethernet",
         .subject = *network.rdma_devices.begin(),
         .seen = "no Ethernet interface has its PNET ID " + id,
         .why = "SMC-R finds an RDMA device by the ID of the interface that the TCP connection "
                "uses, and silently stays on TCP if it finds none.",
         .fix = fmt::format("smc_pnet -a {} -I INTERFACE", id)});
  }
  if (network.rdma_devices.size() == 1) {
    findings.push_back({.check = "smc_failover",
                        .subject = *network.rdma_devices.begin(),
                        .seen = "no other RDMA device has its PNET ID " + id,
                        .why = "SMC-R connections break when their only device fails.",
                        .fix = fmt::format("smc_pnet -a {} -D SECOND_DEVICE", id)});
  }
}

}  // namespace

FindingList check_smc(const CheckContext& host) {
  if (!host.kernel.has_module("smc")) {
    return {};
  }
  const Result<SmcSetup> setup = read_smc_setup(host.kernel);
  if (!setup) {
    return {{.level = Finding::Level::kUnknown,
             .check = "smc_pnet_id",
             .seen = "SMC-R's set-up cannot be read: " + setup.error().message,
             .why = "With wrong PNET IDs, SMC-R silently stays on TCP.",
             .fix = "Compare them by hand, with smc_pnet and smc_rnics."}};
  }
  // Tools such as ss load the module in passing.
  if (setup->networks.empty() && !has_smc_sockets()) {
    return {};
  }
  FindingList findings;
  std::set<std::string> ids;
  std::map<std::string, Tos> tos_by_group;
  for (const Member& member : host.assignment.members) {
    const std::optional<RdmaPort>& rdma = member.nic.rdma;
    const auto port = std::ranges::find_if(setup->ports, [&](const SmcPort& each) {
      return rdma && each.device == rdma->device && each.port == rdma->port;
    });
    if (!member.is_managed() || port == setup->ports.end()) {
      continue;
    }
    if (!port->pnet_id.empty()) {
      ids.insert(port->pnet_id);
    } else if (!member.nic.is_vf() || !setup->networks.empty()) {
      // A host can have hundreds of VFs, which are worth a line only where IDs are in use.
      findings.push_back(smc_port_without_id(member.nic, *port));
    }
    if (member.nic.bond != 0) {
      findings.push_back(smc_port_in_bond(member.nic));
    }
    if (const std::optional<Tos> tos = member.desired.tos(); tos && dscp_of(*tos) != Dscp(0)) {
      tos_by_group.emplace(member.group, *tos);
    }
  }
  for (const std::string& id : ids) {
    judge_physical_network(id, setup->networks.at(id), findings);
  }
  for (const auto& [group, tos] : tos_by_group) {
    findings.push_back(smc_ignores_tos(group, tos));
  }
  return findings;
}

}  // namespace rdma_qos
