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
  return name_among<Unjudged::kOwnPort>(reason, "no_group", "keep", "roce_v1", "override_unknown",
                                        "own_port");
}

Json probe_end_json(const std::string& address, const ProbeEnd& end) {
  return {{"address", address},
          {"rdma_device", end.device},
          {"tos", end.tos.value()},
          {"forced", end.forced},
          {"wanted_priority", json_or_null(end.wanted.priority)},
          {"packets_sent", json_or_null(end.loss.packets_sent)},
          {"retransmissions", json_or_null(end.loss.retransmissions)},
          {"packets_received", json_or_null(end.loss.packets_received)},
          {"out_of_sequence", json_or_null(end.loss.out_of_sequence)},
          {"packets_sent_by_priority", by_priority_json(end.priorities.packets.sent)},
          {"packets_received_by_priority", by_priority_json(end.priorities.packets.received)},
          {"pauses_sent_by_priority", by_priority_json(end.priorities.pauses.sent)},
          {"pauses_received_by_priority", by_priority_json(end.priorities.pauses.received)}};
}

Json survey_json(const Survey& survey) {
  return {{"flows", kSurveyFlows},    {"dead_flows", survey.dead_flows},
          {"mtu", survey.mtu},        {"passing_size", survey.passing_size},
          {"sent", survey.datagrams}, {"lost", survey.lost}};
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
          {"wanted_dscp", json_or_null(sender.wanted.dscp)},
          {"sender", probe_end_json(direction->from, sender)},
          {"receiver", probe_end_json(direction->to, direction->receiver)},
          {"datagrams", survey_json(direction->survey)},
          {"round_trips", timing.round_trips},
          {"round_trip_ns",
           {{"p50", timing.p50_ns},
            {"p90", timing.p90_ns},
            {"p99", timing.p99_ns},
            {"max", timing.max_ns}}},
          {"bytes", timing.stream_bytes},
          {"bits_per_second", timing.bits_per_second()}};
}

Json meeting_json(const Meeting& meeting) {
  return {{"peer", text_or_null(meeting.peer)},
          {"error", text_or_null(meeting.error)},
          {"outbound", probe_direction_json(meeting.outbound)},
          {"inbound", probe_direction_json(meeting.inbound)}};
}

Json congestion_json(const PortProbe& port) {
  if (!port.congestion) {
    return nullptr;
  }
  const auto load_json = [](const Load& load) -> Json {
    return {{"sent", load.datagrams},
            {"lost", load.lost},
            {"marked", load.marked},
            {"pauses", json_or_null(load.pauses)}};
  };
  return {{"lossless", name_of(port.congestion->lossless())},
          {"ecn", name_of(port.congestion->ecn())},
          {"pfc", name_of(port.congestion->pfc())},
          {"error", text_or_null(port.congestion_error)},
          {"senders", transformed(port.congestion->loads, load_json)}};
}

Json verdict_json(const std::vector<PortProbe>& ports) {
  Json findings = Json::array();
  for (const PortProbe& port : ports) {
    for (const ProbeFinding& finding : findings_of(port)) {
      findings.push_back({{"check", name_among<ProbeCheck::kNoEcnMarks>(
                                        finding.check, "unreachable", "class", "dscp_rewritten",
                                        "ecn_cleared", "cnp_lost", "path_mtu", "dead_paths", "loss",
                                        "lossy_queue", "no_ecn_marks")},
                          {"nic", text_or_null(port.nic)},
                          {"level", finding.fails ? "fail" : "warn"},
                          {"reason", finding.reason},
                          {"peer", text_or_null(finding.meeting->peer)},
                          {"peer_address", text_or_null(finding.meeting->address)}});
    }
  }
  return {{"schema", 1}, {"status", probe_status_name(verdict_of(ports))}, {"findings", findings}};
}

}  // namespace

Json pair_as_json(const PortProbe& port) {
  Json document = verdict_json({port});
  document.update(meeting_json(port.meetings.front()));
  if (!port.meetings.front().error.empty()) {
    document["status"] = "failed";
  }
  return document;
}

Json rack_as_json(const std::vector<PortProbe>& ports) {
  Json document = verdict_json(ports);
  document["ports"] = transformed(ports, [](const PortProbe& port) -> Json {
    return {{"nic", port.nic},
            {"address", port.address},
            {"partners", transformed(port.meetings, meeting_json)},
            {"congestion", congestion_json(port)}};
  });
  return document;
}

}  // namespace rdma_qos
