#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

Finding switch_not_heard(const std::string& port, const std::string& reason,
                         const std::string& fix) {
  return {.level = Finding::Level::kUnknown,
          .check = "switch_heard",
          .subject = port,
          .seen = "could not tell what the switch does: " + reason,
          .why = "Traffic is lossless only if the switch port agrees with this host.",
          .fix = fix};
}

}  // namespace

FindingList check_switch(const CheckContext& host, std::optional<std::chrono::seconds> timeout) {
  std::vector<const Member*> ports = managed_members_of(host);
  // LLDP ends at the physical port, so a VF hears none.
  std::erase_if(ports, [](const Member* port) { return !port->nic.link || port->nic.is_vf(); });
  if (ports.empty()) {
    return {switch_not_heard("", "no physical port is managed",
                             "Run this where the physical ports are, with them in a group.")};
  }
  const std::vector<Neighbour> neighbours = listen_to_switches(
      host.kernel, transformed(ports, [](const Member* port) { return *port->nic.link; }), timeout);
  FindingList findings;
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const auto& [heard, silence, fix, mtu, senders] = neighbours[index];
    const std::string name = ports[index]->nic.name();
    if (heard && !heard->is_decisive() && senders.size() > 1) {
      findings.push_back(
          switch_not_heard(name, "any of these may be the switch: " + join(senders, ", "),
                           "Turn on the switch port's DCBX TLVs, or stop the other LLDP agent."));
      continue;
    }
    append(findings, heard ? compare_with_switch(name, ports[index]->desired, mtu, *heard)
                           : FindingList{switch_not_heard(name, silence, fix)});
  }
  return findings;
}

}  // namespace rdma_qos
