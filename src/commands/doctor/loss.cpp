#include <set>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/counters/read.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint64_t kPacketsPerTolerableLoss = 100'000;
/// So few come from one peer's reboot, and say nothing about a rate.
constexpr std::uint64_t kIncidentalLosses = 10;

struct LossSymptom {
  Counter events;
  Counter packets;
  const char* events_name;
  const char* packets_name;
};

std::string remedy_for_loss(const Member& member) {
  return fmt::format(
      "run --doctor again under load to see whether the counts still grow; if so, check {}, and "
      "the cables' error counters, and test the path with --probe",
      member.desired.is_lossless()
          ? "that every switch on the path pauses the RDMA priority (--doctor --switch)"
          : "that the switches mark with ECN before they drop");
}

void judge_loss(Kernel& kernel, const Member& member, const RdmaPort& rdma, FindingList& findings) {
  const LossCounters loss = read_loss_counters(kernel, rdma.port_path());
  bool judged = false;
  for (const LossSymptom& symptom :
       {LossSymptom{loss.out_of_sequence, loss.packets_received, "out-of-sequence events",
                    "received"},
        LossSymptom{loss.retransmissions, loss.packets_sent, "retransmissions", "sent"}}) {
    if (!symptom.events || !symptom.packets) {
      continue;
    }
    judged = true;
    const std::uint64_t events = *symptom.events;
    const std::uint64_t packets = *symptom.packets;
    if (events <= packets / kPacketsPerTolerableLoss) {
      continue;
    }
    Finding finding{.check = "loss",
                    .subject = member.nic.name(),
                    .seen = fmt::format(
                        "{} counts {} {} in {} packets {}, in total since the driver loaded",
                        rdma.device, events, symptom.events_name, packets, symptom.packets_name),
                    .why =
                        "RDMA tolerates the loss of about 1 packet in 100,000; beyond that, "
                        "going back to resend costs much of the throughput",
                    .fix = remedy_for_loss(member)};
    if (events <= kIncidentalLosses || events > packets) {
      finding.level = Finding::Level::kAdvice;
      finding.seen += "; that is too little traffic to judge";
    } else {
      finding.seen += fmt::format(": 1 in {}", packets / events);
    }
    findings.push_back(std::move(finding));
  }
  if (!judged) {
    findings.push_back({.level = Finding::Level::kAdvice,
                        .check = "loss",
                        .subject = member.nic.name(),
                        .seen = rdma.device + " has no counters that show loss",
                        .why = "lost RDMA packets cannot be seen from this host",
                        .fix = "watch the drop counters of its switch port"});
  }
}

}  // namespace

FindingList check_loss(const CheckContext& host) {
  FindingList findings;
  // Under RoCE LAG the members of a bond share one RDMA port.
  std::set<std::pair<std::string, unsigned>> seen;
  for (const Member& member : host.assignment.members) {
    const std::optional<RdmaPort>& rdma = member.nic.rdma;
    if (!member.group.empty() && rdma && !rdma->is_in_pod() &&
        seen.emplace(rdma->device, rdma->port).second) {
      judge_loss(host.kernel, member, *rdma, findings);
    }
  }
  return findings;
}

}  // namespace rdma_qos
