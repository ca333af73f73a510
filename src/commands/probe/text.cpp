#include <algorithm>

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
  return name_among<Unjudged::kOverrideUnknown>(
      reason, "its port is in no group", "its group says rdma: keep",
      "it uses RoCE v1, which has no DSCP",
      "its driver's override has rules by address, or cannot be read");
}

std::string probe_judgement(const ProbeDirection& direction, const Pen& pen) {
  const ProbeEnd& sender = direction.sender;
  if (sender.unjudged) {
    return fmt::format("{}: {}", pen.draw("unjudged", Ink::kWarning),
                       unjudged_text(*sender.unjudged));
  }
  if (verdict_of(direction) == Verdict::kInSync) {
    return pen.draw("ok", Ink::kGood);
  }
  if (!direction.wrong_priority.empty()) {
    return pen.draw("differs", Ink::kBad) + ": the VLAN's tag has another priority";
  }
  return fmt::format("{}: the sender's profile wants DSCP {}; run rdma-qosd --query there",
                     pen.draw("differs", Ink::kBad), sender.wanted_dscp.value_or(Dscp()).value());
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
  const std::optional<Priority>& wanted = end.wanted_priority;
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

std::string probe_direction_text(const ProbeDirection& direction, const Pen& pen) {
  const ProbeEnd& sender = direction.sender;
  const ProbeEnd& receiver = direction.receiver;
  const ProbeTiming& timing = direction.timing;
  std::string text = pen.draw(printable(fmt::format("{} ({}) -> {} ({})", direction.from,
                                                    sender.device, direction.to, receiver.device)),
                              Ink::kBold) +
                     "\n";
  const auto line = [&](const char* label, const std::string& value) {
    text += fmt::format("  {:<18}{}\n", label, value);
  };
  const auto microseconds = [](std::uint64_t time) { return static_cast<double>(time) / 1e3; };
  line("class", probe_class_text(sender));
  line("verdict", probe_judgement(direction, pen));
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

}  // namespace

std::string probe_text(const ProbeReport& report, const Pen& pen) {
  std::vector<std::string> parts;
  for (const std::optional<ProbeDirection>& direction : {report.outbound, report.inbound}) {
    if (direction) {
      parts.push_back(probe_direction_text(*direction, pen));
    }
  }
  return join(parts, "\n");
}

}  // namespace rdma_qos
