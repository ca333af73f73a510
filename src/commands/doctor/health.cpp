#include "commands/doctor/checks.hpp"

namespace rdma_qos {
namespace {

/// Why a finding of this check matters, and what to do about it.
std::pair<const char*, const char*> advice_on(HealthCheck check) {
  using enum HealthCheck;
  switch (check) {
    case kLink:
      return {"a job that uses this port hangs or fails",
              "set it up, check the cable, the switch's port and its LACP, and the kernel log, or "
              "exclude it"};
    case kSettings:
    case kProfile:
      return {
          "ports go without the settings that were meant for them",
          "rdma-qosd --list shows the ports and suggests a profile; --check shows the present one"};
    case kGid:
      return {"RoCE v2 connects only from an address with a GID, and many jobs pin its index",
              "give the port an address. To move a GID back, stop what uses the address, remove it "
              "and add it again; "
              "systemctl reload rdma-qosd accepts the new index"};
    case kSpeed:
      return {"a collective runs at the pace of its slowest port",
              "check the cable and the switch's port, or give the group a health.speed"};
    case kPcie:
      return {"the card cannot drain its port, and pauses the fabric",
              "reseat the card; if its slot is narrower by design, list pcie in health.ignore"};
    case kPhysicalErrors:
      return {"a damaged frame is lost, whatever PFC does",
              "clean or replace the cable and the optics, and compare FEC at both ends"};
    case kPauseStorm:
    case kPauseTx:
      return {"this host takes data more slowly than it arrives, and holds up others",
              "check PCIe, memory bandwidth, the IOMMU and the kernel log"};
    case kDiscards:
      return {"the switch ignores pause on this priority, or the buffer has too little headroom",
              "run rdma-qosd --doctor --switch, and check cable_length and buffers"};
    case kLoss:
      return {
          "going back to resend costs much of the throughput",
          "have each switch on the path compared with rdma-qosd --fabric, and test with --probe"};
    case kWrongPriority:
      return {"RDMA outside its priority is lossy",
              "give jobs the variables of rdma-qosd --env; for what arrives, check the peers and "
              "the switches"};
    case kPauseRx:
      return {"the fabric is congested, or another host is stalled",
              "look for the host that has a pause_tx finding, and at the switches' queues"};
    case kEcn:
      return {"without marks no sender slows down, and pause spreads through the fabric",
              "turn ECN on in the switches' RDMA queue; if it is off by design, list ecn in "
              "health.ignore"};
    case kDaemon:
      break;
  }
  return {"a reboot, a driver reload or a firmware reset loses the settings",
          "systemctl enable --now rdma-qosd; systemctl status rdma-qosd says why it stopped"};
}

}  // namespace

void add_health_findings(const Health& health, FindingList& findings) {
  for (const HealthFinding& found : health.findings) {
    // `check_settings` says more of these.
    if (found.check == HealthCheck::kSettings || !found.group.empty()) {
      continue;
    }
    const std::string check(name_of(found.check));
    std::erase_if(findings, [&](const Finding& other) {
      return other.check == check && other.subject == found.nic;
    });
    const auto [why, fix] = advice_on(found.check);
    findings.push_back({found.level == HealthLevel::kFail   ? Finding::Level::kError
                        : found.level == HealthLevel::kWarn ? Finding::Level::kWarning
                                                            : Finding::Level::kUnknown,
                        check, found.nic, found.reason, why, fix});
  }
  for (const PortHealth& port : health.ports) {
    if (port.window_seconds > 0 && !port.rates.contains("out_of_sequence") &&
        !port.rates.contains("retransmissions")) {
      findings.push_back({Finding::Level::kAdvice, "loss", port.name,
                          "it has no counters that show loss",
                          "lost RDMA packets cannot be seen from this host",
                          "watch the drop counters of its switch port"});
    }
  }
}

}  // namespace rdma_qos
