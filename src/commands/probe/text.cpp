#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "commands/probe/report.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string probe_class_text(const ProbeEnd& end) {
  return fmt::format("DSCP {} (ToS {}{})", dscp_of(end.tos).value(), end.tos.value(),
                     end.forced ? ", forced by the driver" : "");
}

std::string_view unjudged_text(Unjudged reason) {
  return name_among<Unjudged::kOwnPort>(
      reason, "its port is in no group", "its group says rdma: keep",
      "it uses RoCE v1, which has no DSCP",
      "its driver's override has rules by address, or cannot be read",
      "this host has only talked to itself, which proves nothing about the network");
}

std::string moved_priorities_text(const CountersByPriority& counters) {
  if (std::ranges::count(counters, Counter()) == Priority::kCount) {
    return "unavailable";
  }
  std::vector<std::string> moved;
  for (std::size_t priority = 0; priority < counters.size(); ++priority) {
    if (const std::uint64_t count = counters[priority].value_or(0); count > 0) {
      moved.push_back(fmt::format("{} on priority {}", count, priority));
    }
  }
  return moved.empty() ? "none" : join(moved, ", ");
}

std::string probe_packets_text(const CountersByPriority& packets, const ProbeEnd& end) {
  const std::optional<Priority> most = busiest(packets);
  const std::optional<Priority>& wanted = end.wanted.priority;
  return moved_priorities_text(packets) +
         (most && wanted && most != wanted
              ? fmt::format("; that host's profile has RDMA on priority {}", wanted->value())
              : "");
}

std::string probe_loss_text(Counter events, Counter packets) {
  if (!events) {
    return "unavailable";
  }
  return packets ? fmt::format("{} in {} packets", *events, *packets) : std::to_string(*events);
}

std::string direction_line(const ProbeDirection& direction, const Pen& pen) {
  const Survey& survey = direction.survey;
  const Verdict verdict = verdict_of(direction);
  std::string outcome = pen.draw("differs", Ink::kBad);
  if (verdict == Verdict::kInSync) {
    outcome = fmt::format("{}: DSCP {} and MTU {} on {} flows, {} of {} datagrams lost",
                          pen.draw("ok", Ink::kGood), survey.dscp.value(), survey.mtu, kSurveyFlows,
                          survey.lost, survey.datagrams);
  } else if (const std::optional<Unjudged> why = direction.sender.unjudged;
             why && verdict == Verdict::kUnknown) {
    outcome = fmt::format("{}: {}", pen.draw("unjudged", Ink::kWarning), unjudged_text(*why));
  }
  return fmt::format("{} -> {}: {}\n", direction.from, direction.to, outcome);
}

std::string direction_details(const ProbeDirection& direction) {
  const ProbeEnd& sender = direction.sender;
  const ProbeEnd& receiver = direction.receiver;
  const ProbeTiming& timing = direction.timing;
  std::string text;
  const auto line = [&](const char* label, const std::string& value) {
    text += fmt::format("  {:<18}{}\n", label, value);
  };
  const auto microseconds = [](std::uint64_t time) { return static_cast<double>(time) / 1e3; };
  line("devices", printable(sender.device + " -> " + receiver.device));
  line("class", probe_class_text(sender));
  if (dscp_of(receiver.tos) != dscp_of(sender.tos)) {
    line("class of replies", probe_class_text(receiver));
  }
  line("packets sent", probe_packets_text(sender.priorities.packets.sent, sender));
  line("packets received", probe_packets_text(receiver.priorities.packets.received, receiver));
  line("pauses to sender", moved_priorities_text(sender.priorities.pauses.received));
  line("receiver's pauses", moved_priorities_text(receiver.priorities.pauses.sent));
  line("retransmissions", probe_loss_text(sender.loss.retransmissions, sender.loss.packets_sent));
  line("out of sequence",
       probe_loss_text(receiver.loss.out_of_sequence, receiver.loss.packets_received));
  line("round trip",
       fmt::format("p50 {:.1f}, p90 {:.1f}, p99 {:.1f}, max {:.1f} us, of {}",
                   microseconds(timing.p50_ns), microseconds(timing.p90_ns),
                   microseconds(timing.p99_ns), microseconds(timing.max_ns), timing.round_trips));
  line("throughput", fmt::format("{:.3f} Gbit/s over {:.1f} MiB", timing.bits_per_second() / 1e9,
                                 static_cast<double>(timing.stream_bytes) / (1 << 20)));
  return text;
}

/// In a rack, a line for each direction would keep sound hosts from printing the same.
std::string directions_text(const PortProbe& port, const Pen& pen, bool is_verbose,
                            bool shows_all) {
  std::string text;
  for (const Meeting& meeting : port.meetings) {
    for (const std::optional<ProbeDirection>& direction : {meeting.outbound, meeting.inbound}) {
      if (direction && (shows_all || is_verbose || verdict_of(*direction) == Verdict::kUnknown)) {
        text += direction_line(*direction, pen) + (is_verbose ? direction_details(*direction) : "");
      }
    }
  }
  return text;
}

/// A port's own fault shows with every partner, and is said once.
std::string probe_findings_text(const PortProbe& port, const Pen& pen, bool is_verbose) {
  std::string text;
  std::map<ProbeCheck, const Meeting*> first_seen;
  for (const ProbeFinding& finding : findings_of(port)) {
    const Meeting* const first =
        first_seen.try_emplace(finding.check, finding.meeting).first->second;
    if (is_verbose || !finding.fails || first == finding.meeting) {
      text += fmt::format(
          "{} {}\n", finding.fails ? pen.draw("FAIL", Ink::kBad) : pen.draw("WARN", Ink::kWarning),
          printable((port.nic.empty() ? "" : port.nic + ": ") + finding.reason));
    }
  }
  return text;
}

std::string congestion_text(const std::vector<PortProbe>& ports) {
  std::string text;
  std::map<std::string, std::vector<std::string>> nics_by_proof;
  for (const PortProbe& port : ports) {
    if (port.congestion) {
      nics_by_proof[fmt::format("lossless {}, ECN {}, PFC {}", name_of(port.congestion->lossless()),
                                name_of(port.congestion->ecn()), name_of(port.congestion->pfc()))]
          .push_back(port.nic);
    }
    if (!port.congestion_error.empty()) {
      text += printable(
                  fmt::format("{}: congestion was cut short {}", port.nic, port.congestion_error)) +
              "\n";
    }
  }
  for (const auto& [proof, nics] : nics_by_proof) {
    text +=
        fmt::format("under congestion{}: {}\n",
                    nics_by_proof.size() > 1 ? " of " + printable(join(nics, ", ")) : "", proof);
  }
  return text;
}

}  // namespace

std::string pair_text(const PortProbe& port, const Pen& pen, bool is_verbose) {
  return directions_text(port, pen, is_verbose, true) + probe_findings_text(port, pen, is_verbose);
}

std::string rack_text(const std::vector<PortProbe>& ports, const Pen& pen, bool is_verbose) {
  std::string text;
  std::vector<std::string> failed;
  bool has_findings = false;
  for (const PortProbe& port : ports) {
    text +=
        directions_text(port, pen, is_verbose, false) + probe_findings_text(port, pen, is_verbose);
    has_findings = has_findings || !findings_of(port).empty();
    if (verdict_of({port}) == Verdict::kWrong) {
      failed.push_back(printable(port.nic));
    }
  }
  const std::string count = count_of(ports.size(), "port");
  std::string last =
      fmt::format("{} {} with every partner: {}", pen.draw("FAIL", Ink::kBad),
                  failed.size() == 1 ? "this port has findings" : "these ports have findings",
                  join(failed, ", "));
  if (verdict_of(ports) == Verdict::kUnknown) {
    last = pen.draw("UNKNOWN", Ink::kWarning) + " " + count + ", not all judged";
  } else if (failed.empty()) {
    last = pen.draw("OK", Ink::kGood) + " " + count +
           (has_findings ? ", none at fault" : ", no finding");
  }
  return text + congestion_text(ports) + last + "\n";
}

}  // namespace rdma_qos
