#include "rdma_qos/health/pcie.hpp"

#include <filesystem>

#include "health/checks.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

/// `which` is "current" or "max". A VF shows no lanes or 0, and a device that is gone all ones.
PcieLink read_pcie_link(Kernel& kernel, const std::string& directory, std::string_view which) {
  const std::string prefix = fmt::format("{}/{}_link_", directory, which);
  const std::uint64_t lanes = kernel.read_number(prefix + "width").value_or(0);
  if (lanes == 0 || lanes > 32) {
    return {};
  }
  const std::string speed = kernel.read_file(prefix + "speed").value_or("");
  return {parse_decimal(speed.substr(0, speed.find(' '))).value_or(0), lanes};
}

std::string describe_pcie(PcieLink link) {
  return link.gigatransfers > 0 ? fmt::format("{} GT/s x{}", link.gigatransfers, link.lanes)
                                : fmt::format("x{}", link.lanes);
}

}  // namespace

bool runs_in_guest(Kernel& kernel) {
  return kernel.read_file("/proc/cpuinfo").value_or("").find(" hypervisor") != std::string::npos;
}

PciePath read_pcie_path(Kernel& kernel, const std::string& function_path, bool is_guest) {
  PciePath path;
  // Between the two ports of a switch there is no link.
  for (std::filesystem::path lower = function_path; lower.has_filename();
       lower = lower.parent_path().parent_path()) {
    PcieHop hop{lower.filename(), read_pcie_link(kernel, lower, "current")};
    if (hop.trained.lanes == 0) {
      break;
    }
    hop.possible = read_pcie_link(kernel, lower, "max");
    const PcieLink upper =
        is_guest ? PcieLink{} : read_pcie_link(kernel, lower.parent_path(), "max");
    hop.knows_both_ends = upper.lanes > 0;
    if (hop.knows_both_ends) {
      hop.possible = {std::min(hop.possible.gigatransfers, upper.gigatransfers),
                      std::min(hop.possible.lanes, upper.lanes)};
    }
    path.push_back(hop);
    if (!hop.knows_both_ends) {
      break;
    }
  }
  return path;
}

std::optional<HealthFinding> judge_pcie(const PciePath& path, const std::vector<PcieLink>& peers,
                                        Rate port_speed) {
  if (path.empty()) {
    return std::nullopt;
  }
  const auto starves = [&](PcieLink link) {
    return link.gigatransfers > 0 &&
           link.gigabits() * 1e6 < static_cast<double>(port_speed.kilobits_per_second);
  };
  HealthFinding worst{HealthCheck::kPcie};
  for (const PcieHop& hop : path) {
    const bool is_degraded =
        hop.trained.gigatransfers > 0 && hop.trained.gigabits() < hop.possible.gigabits();
    // With one end unknown, the slot may be all that it was meant to be.
    const HealthLevel level = !is_degraded                                  ? HealthLevel::kOk
                              : hop.knows_both_ends && starves(hop.trained) ? HealthLevel::kFail
                              : hop.knows_both_ends || starves(hop.trained) ? HealthLevel::kWarn
                                                                            : HealthLevel::kOk;
    if (level > worst.level) {
      worst = {
          HealthCheck::kPcie, level, Fault::kNode,
          fmt::format("PCIe {}{}, should be {}", describe_pcie(hop.trained),
                      &hop == path.data() ? "" : " at " + hop.device, describe_pcie(hop.possible))};
    }
  }
  const PcieLink own = path.front().trained;
  for (const PcieLink peer : peers) {
    if (worst.level != HealthLevel::kFail &&
        (own.lanes < peer.lanes || (starves(own) && own.gigabits() < peer.gigabits()))) {
      worst = fails_if(
          true, HealthCheck::kPcie,
          fmt::format("PCIe {}, its group has {}", describe_pcie(own), describe_pcie(peer)));
    }
  }
  return worst;
}

}  // namespace rdma_qos
