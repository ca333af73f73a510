#include "rdma_qos/model/json.hpp"
#include "commands/probe/report.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

Json by_priority_json(const CountersByPriority& counters) {
  return counters == CountersByPriority{}
             ? Json()
             : Json(transformed(counters, json_or_null<std::uint64_t>));
}

std::string_view probe_status_name(Verdict verdict) {
  return name_among<Verdict::kWrong>(verdict, "ok", "unjudged", "differs");
}

std::string_view unjudged_name(Unjudged reason) {
  return name_among<Unjudged::kOverrideUnknown>(reason, "no_group", "keep", "roce_v1",
                                                "override_unknown");
}

Json probe_end_json(const std::string& address, const ProbeEnd& end) {
  return {{"address", address},
          {"rdma_device", end.device},
          {"tos", end.tos.value()},
          {"forced", end.forced},
          {"wanted_priority", json_or_null(end.wanted_priority)},
          {"packets_sent", json_or_null(end.loss.packets_sent)},
          {"retransmissions", json_or_null(end.loss.retransmissions)},
          {"packets_received", json_or_null(end.loss.packets_received)},
          {"out_of_sequence", json_or_null(end.loss.out_of_sequence)},
          {"packets_sent_by_priority", by_priority_json(end.priorities.packets.sent)},
          {"packets_received_by_priority", by_priority_json(end.priorities.packets.received)},
          {"pauses_sent_by_priority", by_priority_json(end.priorities.pauses.sent)},
          {"pauses_received_by_priority", by_priority_json(end.priorities.pauses.received)}};
}

Json probe_direction_json(const std::optional<ProbeDirection>& direction) {
  if (!direction) {
    return nullptr;
  }
  const ProbeEnd& sender = direction->sender;
  const ProbeTiming& timing = direction->timing;
  return {{"status", probe_status_name(verdict_of(*direction))},
          {"unjudged", sender.unjudged ? Json(unjudged_name(*sender.unjudged)) : Json(nullptr)},
          {"dscp", dscp_of(sender.tos).value()},
          {"wanted_dscp", json_or_null(sender.wanted_dscp)},
          {"sender", probe_end_json(direction->from, sender)},
          {"receiver", probe_end_json(direction->to, direction->receiver)},
          {"round_trips", timing.round_trips},
          {"round_trip_ns",
           {{"p50", timing.p50_ns},
            {"p90", timing.p90_ns},
            {"p99", timing.p99_ns},
            {"max", timing.max_ns}}},
          {"bytes", timing.stream_bytes},
          {"bits_per_second", timing.bits_per_second()}};
}

}  // namespace

Json probe_as_json(const ProbeReport& report) {
  const bool failed = !report.error.empty();
  return {{"schema", 1},
          {"status", failed ? "failed" : probe_status_name(verdict_of(report))},
          {"error", text_or_null(report.error)},
          {"outbound", probe_direction_json(report.outbound)},
          {"inbound", probe_direction_json(report.inbound)}};
}

}  // namespace rdma_qos
