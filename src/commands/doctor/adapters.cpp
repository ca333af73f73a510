#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

std::string adapter_slot_of(const Nic& nic) {
  const std::string address =
      nic.is_vf() ? std::filesystem::path(nic.function.parent_path).filename().string()
                  : nic.function.pci;
  return address.substr(0, address.rfind('.'));
}

/// Empty if the device has none.
std::string adapter_guid_of(const Nic& nic) {
  const std::string guid =
      nic.rdma ? read_file(nic.rdma->sysfs_path() + "/sys_image_guid").value_or("") : "";
  return guid.find_first_not_of("0:\n") != std::string::npos ? guid : "";
}

/// Goes by the GUID too, because one adapter can sit on two PCI buses.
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
  if (std::ranges::any_of(
          ports, [&](const Nic* port) { return !share_an_adapter(*ports.front(), *port); })) {
    findings.push_back({Finding::Level::kWarning, "bond_across_adapters", bond.name,
                        "it joins ports of different adapters: " + join(names, ", "),
                        "an RDMA connection cannot fail over to another adapter",
                        "bond the ports of one adapter, or give each port an address of its own"});
  }
}

}  // namespace

FindingList check_adapters(const CheckContext& host) {
  FindingList findings;
  std::set<int> bonds;
  std::vector<Adapter> adapters;
  for (const Member* member : chosen_members_of(host)) {
    adapters.emplace_back(read_pci_device(member->nic.function.pci), member->nic.name());
    bonds.insert(member->nic.bond);
  }
  for (const Link& upper : host.topology.uppers) {
    if (bonds.contains(upper.index)) {
      find_bond_across_adapters(host.topology, upper, findings);
    }
  }
  for (const Driver& driver : all_drivers()) {
    append(findings, driver.check != nullptr ? driver.check(adapters) : FindingList());
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return !host.has_storage_scale &&
           (finding.check == "adapter_generation" || finding.check == "omni_path");
  });
  return findings;
}

}  // namespace rdma_qos
