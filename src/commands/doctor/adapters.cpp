#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "commands/doctor/host_checks.hpp"
#include "commands/doctor/managed.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/hardware.hpp"

namespace rdma_qos {
namespace {

std::string adapter_slot_of(const Nic& nic) {
  const std::string address = nic.is_vf() ? base_name(nic.function.parent_path) : nic.function.pci;
  return address.substr(0, address.rfind('.'));
}

/// Empty if the device has none.
std::string adapter_guid_of(const Nic& nic) {
  if (!nic.rdma) {
    return "";
  }
  const Result<std::string> guid = read_file(nic.rdma->sysfs_path() + "/sys_image_guid");
  return guid && guid->find_first_not_of("0:\n") != std::string::npos ? *guid : "";
}

/// The GUID tells where the slot does not: one adapter can sit on two PCI buses.
bool share_an_adapter(const Nic& one, const Nic& other) {
  const std::string guid = adapter_guid_of(one);
  return adapter_slot_of(one) == adapter_slot_of(other) ||
         (!guid.empty() && guid == adapter_guid_of(other));
}

void find_bond_across_adapters(const Topology& topology, const Link& bond, FindingList& findings) {
  std::vector<const Nic*> ports;
  std::vector<std::string> names;
  for (const Nic& nic : topology.nics) {
    if (nic.bond == bond.index && !nic.function.pci.empty()) {
      ports.push_back(&nic);
      names.push_back(fmt::format("{} ({})", nic.name(), nic.function.pci));
    }
  }
  if (std::any_of(ports.begin(), ports.end(),
                  [&](const Nic* port) { return !share_an_adapter(*ports.front(), *port); })) {
    findings.push_back({Finding::Level::kWarning, "bond_across_adapters", bond.name,
                        "it joins ports of different adapters: " + join(names, ", "),
                        "an RDMA connection cannot fail over to another adapter, and IBM Storage "
                        "Scale does not support such a bond",
                        "bond the ports of one adapter, or give each port an address of its own"});
  }
}

void find_omni_path_adapters(FindingList& findings) {
  for (const PciDevice& device : list_pci_devices()) {
    if (is_omni_path(device)) {
      findings.push_back({Finding::Level::kWarning, "omni_path", device.address,
                          "an Omni-Path adapter is in the same host as a Mellanox one",
                          "IBM Storage Scale does not support the two together",
                          "take one kind out of this host"});
    }
  }
}

}  // namespace

FindingList check_adapters(const CheckContext& host) {
  FindingList findings;
  std::set<int> bonds;
  bool has_mellanox = false;
  for (const Member* member : chosen_members_of(host)) {
    const PciDevice device = read_pci_device(member->nic.function.pci);
    has_mellanox = has_mellanox || is_mellanox(device);
    bonds.insert(member->nic.bond);
    if (predates_connectx6(device)) {
      findings.push_back({Finding::Level::kAdvice, "adapter_generation", member->nic.name(),
                          "it is a " + model_name(device),
                          "IBM Storage Scale asks for ConnectX-6 or later for RoCE",
                          "for Storage Scale, use a later adapter"});
    }
  }
  for (const Link& upper : host.topology.uppers) {
    if (bonds.contains(upper.index)) {
      find_bond_across_adapters(host.topology, upper, findings);
    }
  }
  if (has_mellanox) {
    find_omni_path_adapters(findings);
  }
  return findings;
}

}  // namespace rdma_qos
