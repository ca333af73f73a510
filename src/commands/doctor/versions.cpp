#include <map>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

using PortsByVersion = std::map<std::string, std::vector<std::string>>;

std::string describe_versions(const PortsByVersion& versions) {
  return join(versions, "; ", [](const auto& version) {
    return version.first + " on " + join(version.second, ", ");
  });
}

void compare_group_versions(const std::string& group,
                            const std::map<std::string, PortsByVersion>& by_model,
                            FindingList& findings) {
  std::vector<std::string> models;
  for (const auto& [model, versions] : by_model) {
    models.push_back(fmt::format("{} with {}", model, describe_versions(versions)));
    if (versions.size() > 1) {
      findings.push_back({Finding::Level::kWarning, "versions", group, models.back(),
                          "defaults and congestion control change between releases, so these "
                          "ports may behave differently",
                          "bring the group's adapters to one release"});
    }
  }
  // Each model numbers its firmware in its own way, so no update would make these agree.
  if (models.size() > 1 && !group.empty()) {
    findings.push_back({Finding::Level::kAdvice, "mixed_adapters", group, join(models, "; "),
                        "versions cannot be compared between models",
                        "check with the vendor that these releases belong together"});
  }
}

}  // namespace

std::vector<DeviceFacts> list_device_facts(const CheckContext& host) {
  std::vector<DeviceFacts> devices;
  for (const Member* member : chosen_members_of(host)) {
    const Nic& nic = member->nic;
    DeviceFacts& facts =
        devices.emplace_back(DeviceFacts{.name = nic.name(),
                                         .group = member->group,
                                         .pci = nic.function.pci,
                                         .rdma_device = nic.rdma ? nic.rdma->device : "",
                                         .model = model_name(read_pci_device(nic.function.pci)),
                                         .driver = nic.function.driver});
    if (!nic.link) {
      continue;
    }
    if (const Result<DriverInfo> info = host.kernel.driver_info(*nic.link)) {
      facts.driver = facts.driver.empty() ? info->driver : facts.driver;
      facts.driver_version = info->version;
      facts.firmware_version = info->firmware;
    }
    if (const Result<LinkState> state = host.kernel.link(nic.link->index)) {
      facts.mtu = state->mtu;
    }
  }
  return devices;
}

FindingList check_versions(const std::vector<DeviceFacts>& devices) {
  FindingList findings;
  std::map<std::string, std::map<std::string, PortsByVersion>> groups;
  for (const DeviceFacts& device : devices) {
    if (device.model.empty()) {
      continue;
    }
    if (device.driver_version.empty() && device.firmware_version.empty()) {
      findings.push_back({Finding::Level::kUnknown, "versions", device.name,
                          "its driver and firmware versions could not be read",
                          "they may differ from those of the group's other ports",
                          "run ethtool -i where its interface is"});
      continue;
    }
    // What follows in parentheses differs between boards that run the same firmware.
    const std::string version =
        fmt::format("driver {} and firmware {}", device.driver_version,
                    device.firmware_version.substr(0, device.firmware_version.find(" (")));
    groups[device.group][device.model][version].push_back(device.name);
  }
  for (const auto& [group, by_model] : groups) {
    compare_group_versions(group, by_model, findings);
  }
  return findings;
}

}  // namespace rdma_qos
