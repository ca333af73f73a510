#include <linux/pci_regs.h>

#include <filesystem>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/gpu/gpu.hpp"

namespace rdma_qos {
namespace {

/// Whether ACS sends peer-to-peer traffic up to the root complex, by a function's configuration.
bool redirects_peers(const std::string& config) {
  const auto word_at = [&](std::size_t offset) {
    return unsigned{static_cast<std::uint8_t>(config[offset])} |
           unsigned{static_cast<std::uint8_t>(config[offset + 1])} << 8U;
  };
  std::size_t offset = PCI_CFG_SPACE_SIZE;
  // A damaged list can loop.
  for (std::size_t left = config.size() / 8;
       left > 0 && offset >= PCI_CFG_SPACE_SIZE && offset + 8 <= config.size(); --left) {
    if (word_at(offset) == PCI_EXT_CAP_ID_ACS) {
      return (word_at(offset + PCI_ACS_CTRL) & (PCI_ACS_RR | PCI_ACS_CR)) != 0;
    }
    offset = word_at(offset + 2) >> 4U & ~3U;
  }
  return false;
}

bool is_virtual_machine() {
  return read_file("/proc/cpuinfo").value_or("").find(" hypervisor") != std::string::npos;
}

}  // namespace

FindingList check_acs(const std::string& nic, const std::string& nic_path,
                      const std::vector<std::string>& gpu_paths) {
  const auto has_gpu_beneath = [&](const std::filesystem::path& bridge) {
    return std::ranges::any_of(
        gpu_paths, [&](const std::string& gpu) { return gpu.starts_with(bridge.string() + "/"); });
  };
  std::vector<std::string> redirecting;
  // Traffic between the two turns round in the first bridge that has both beneath it.
  for (auto bridge = std::filesystem::path(nic_path).parent_path(); path_exists(bridge / "config");
       bridge = bridge.parent_path()) {
    if (has_gpu_beneath(bridge)) {
      return redirecting.empty()
                 ? FindingList()
                 : FindingList{{Finding::Level::kWarning, "acs", nic,
                                "ACS redirects peer-to-peer traffic in " + join(redirecting, ", "),
                                "GPUDirect then goes through the root complex, and crawls or hangs",
                                "turn ACS off in the firmware's set-up, unless this host passes "
                                "devices to virtual machines"}};
    }
    const std::string config = read_file(bridge / "config").value_or("");
    if (config.size() < PCI_CFG_SPACE_SIZE) {
      return {{Finding::Level::kUnknown, "acs", nic, "the bridges above it cannot be read",
               "ACS there would slow GPUDirect down", "run this as root, outside a container"}};
    }
    if (redirects_peers(config)) {
      redirecting.push_back(bridge.filename());
    }
  }
  return {};
}

FindingList check_gpus(const CheckContext& host) {
  const std::vector<const Member*> members = chosen_members_of(host);
  FindingList findings = members.empty() ? FindingList() : check_gpu_direct(host.kernel);
  const std::vector<std::string> gpus = compute_gpu_paths();
  for (const Member* member : members) {
    if (!gpus.empty() && !is_virtual_machine()) {
      append(findings, check_acs(member->nic.name(), member->nic.function.path, gpus));
    }
  }
  return findings;
}

}  // namespace rdma_qos
