#include <algorithm>

#include <fmt/format.h>

#include "commands/probe/report.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

class ProbeFindings : public std::vector<ProbeFinding> {
 public:
  template <typename... Values>
  void add_if(bool is_found, ProbeCheck check, fmt::format_string<Values...> reason,
              Values&&... values) {
    if (is_found) {
      push_back({check, fmt::format(reason, std::forward<Values>(values)...)});
    }
  }
};

/// One bad sender explains only itself.
bool holds_for_several(const Congestion& congestion, bool (*holds)(const Load&)) {
  const auto count = static_cast<std::size_t>(std::ranges::count_if(congestion.loads, holds));
  return count > 1 || (count == 1 && congestion.loads.size() == 1);
}

std::vector<ProbeFinding> findings_under_load(const LoadedDirection& direction) {
  const auto& [congestion, load] = direction;
  Load all;
  for (const Load& each : congestion.loads) {
    all.datagrams += each.datagrams;
    all.lost += each.lost;
  }
  const bool is_general =
      holds_for_several(congestion, [](const Load& each) { return each.is_lossy(); });
  const Load& shown = is_general ? all : load;
  ProbeFindings findings;
  findings.add_if(load.wanted.pfc && (is_general || load.is_lossy()), ProbeCheck::kLossyQueue,
                  "congestion loses {} of {} datagrams: ask the network team for PFC and enough "
                  "headroom on this class's queue",
                  shown.lost, shown.datagrams);
  findings.add_if(load.wanted.ecn && congestion.ecn() == Proof::kDisproved, ProbeCheck::kNoEcnMarks,
                  "the queue fills and no datagram is marked: ask the network team for ECN on this "
                  "class's queue, with thresholds below those of pause and drop");
  return findings;
}

}  // namespace

double ProbeTiming::bits_per_second() const {
  return stream_ns == 0 ? 0
                        : 8e9 * static_cast<double>(stream_bytes) / static_cast<double>(stream_ns);
}

Proof Congestion::lossless() const {
  if (std::ranges::any_of(loads, &Load::is_lossy)) {
    return Proof::kDisproved;
  }
  // Without a pause the queue never filled, so it had no cause to drop.
  return std::ranges::any_of(loads, [](const Load& load) { return load.pauses > 0U; }) &&
                 std::ranges::none_of(loads, [](const Load& load) { return load.lost > 0; })
             ? Proof::kProved
             : Proof::kUnproven;
}

Proof Congestion::ecn() const {
  if (std::ranges::any_of(loads, [](const Load& load) { return load.marked > 0; })) {
    return Proof::kProved;
  }
  return holds_for_several(*this,
                           [](const Load& load) { return load.is_lossy() || load.pauses > 0U; })
             ? Proof::kDisproved
             : Proof::kUnproven;
}

Proof Congestion::pfc() const {
  // Loss in spite of pauses may be for lack of headroom.
  if (std::ranges::any_of(loads,
                          [](const Load& load) { return load.is_lossy() && load.pauses == 0U; })) {
    return Proof::kDisproved;
  }
  return lossless() == Proof::kProved ? Proof::kProved : Proof::kUnproven;
}

std::string_view name_of(Proof proof) {
  return name_among<Proof::kDisproved>(proof, "unproven", "proved", "disproved");
}

std::string Meeting::partner() const {
  return peer == address ? peer : fmt::format("{} ({})", peer, address);
}

std::vector<ProbeFinding> findings_of(const ProbeDirection& direction) {
  const ProbeEnd& sender = direction.sender;
  const Wanted& wanted = sender.wanted;
  const Survey& survey = direction.survey;
  const unsigned live = kSurveyFlows - std::min(survey.dead_flows, kSurveyFlows);
  ProbeFindings findings;
  findings.add_if(
      wanted.dscp && wanted.dscp != dscp_of(sender.tos) &&
          sender.unjudged.value_or(Unjudged::kOwnPort) == Unjudged::kOwnPort,
      ProbeCheck::kClass,
      "connections have DSCP {} and the sender's profile wants {}: run rdma-qosd --query there",
      dscp_of(sender.tos).value(), wanted.dscp.value_or(Dscp()).value());
  findings.add_if(sender.wrong_tag.has_value(), ProbeCheck::kClass,
                  "the VLAN's tag has priority {} and the sender's profile wants {}: see "
                  "vlan_priority in rdma-qosd --query there",
                  sender.wrong_tag.value_or(Priority()).value(),
                  wanted.priority.value_or(Priority()).value());
  findings.add_if(live == 0, ProbeCheck::kUnreachable,
                  "no datagram with DSCP {} arrives: ask the network team what drops that class",
                  survey.dscp.value());
  findings.add_if(survey.dead_flows > 0 && live > 0, ProbeCheck::kDeadPaths,
                  "{} of {} flows lose every datagram: ask the network team for a dead member of "
                  "an ECMP group or a LAG",
                  survey.dead_flows, kSurveyFlows);
  findings.add_if(survey.rewritten_flows > 0, ProbeCheck::kDscpRewritten,
                  "DSCP {} arrives as {} on {} of {} flows: ask the network team to trust the DSCP "
                  "at every hop, and never to rewrite it",
                  survey.dscp.value(), survey.rewritten_to.value(), survey.rewritten_flows, live);
  findings.add_if(wanted.ecn && survey.flows_without_ecn > 0, ProbeCheck::kEcnCleared,
                  "the ECN bits arrive cleared on {} of {} flows: ask the network team which hop "
                  "or tunnel overwrites them",
                  survey.flows_without_ecn, live);
  // A hop that rewrites every DSCP is one fault.
  findings.add_if(
      survey.flows_without_cnps > 0 && (!survey.cnps_rewritten_to || survey.rewritten_flows == 0),
      ProbeCheck::kCnpLost,
      "the CNPs' DSCP {} {} on {} of {} flows: ask the network team to carry it unchanged, in a "
      "strict-priority queue",
      wanted.cnp_dscp.value_or(Dscp()).value(),
      survey.cnps_rewritten_to ? fmt::format("arrives as {}", survey.cnps_rewritten_to->value())
                               : "is dropped",
      survey.flows_without_cnps, live);
  findings.add_if(survey.passing_size < survey.mtu, ProbeCheck::kPathMtu,
                  "{} bytes pass and the RDMA MTU of {} does not: ask the network team for an MTU "
                  "of at least {} on every link, and check the receiver's",
                  survey.passing_size, survey.mtu, survey.mtu + 104);
  const bool loses_datagrams = wanted.is_too_lossy(survey.lost, survey.datagrams);
  const LossCounters& counted = direction.receiver.loss;
  const std::uint64_t lost = loses_datagrams ? survey.lost : counted.out_of_sequence.value_or(0);
  const std::uint64_t sent =
      loses_datagrams ? survey.datagrams : counted.packets_received.value_or(0);
  findings.add_if(sent > 0 && wanted.is_too_lossy(lost, sent), ProbeCheck::kLoss,
                  "{} of {} {}, above max_loss: ask the network team for the errors and drops of "
                  "the ports on this path",
                  lost, sent,
                  loses_datagrams ? "datagrams are lost" : "packets are out of sequence");
  return findings;
}

std::vector<ProbeFinding> findings_of(const Meeting& meeting) {
  std::vector<ProbeFinding> findings;
  const auto add = [&](const char* way, const std::vector<ProbeFinding>& found) {
    for (const ProbeFinding& each : found) {
      findings.push_back(
          {each.check, fmt::format("{} {}, {}", way, meeting.partner(), each.reason), &meeting});
    }
  };
  const auto add_way = [&](const char* way, const std::optional<ProbeDirection>& direction,
                           const std::optional<LoadedDirection>& loaded) {
    if (direction) {
      add(way, findings_of(*direction));
    }
    if (loaded) {
      add(way, findings_under_load(*loaded));
    }
  };
  add_way("to", meeting.outbound, meeting.outbound_load);
  add_way("from", meeting.inbound, meeting.inbound_load);
  if (!meeting.error.empty()) {
    findings.push_back({ProbeCheck::kUnreachable,
                        (meeting.peer.empty() ? "" : "with " + meeting.partner() + ", ") +
                            meeting.error + (meeting.advice.empty() ? "" : ": " + meeting.advice),
                        &meeting});
  }
  return findings;
}

std::vector<ProbeFinding> findings_of(const PortProbe& port) {
  std::vector<ProbeFinding> findings;
  bool fails = true;
  for (const Meeting& meeting : port.meetings) {
    const std::vector<ProbeFinding> found = findings_of(meeting);
    fails = fails && !found.empty();
    append(findings, found);
  }
  for (ProbeFinding& finding : findings) {
    finding.fails = fails;
  }
  return findings;
}

Verdict verdict_of(const ProbeDirection& direction) {
  if (!findings_of(direction).empty()) {
    return Verdict::kWrong;
  }
  return direction.sender.unjudged ? Verdict::kUnknown : Verdict::kInSync;
}

Verdict verdict_of(const std::vector<PortProbe>& ports) {
  const auto is_unjudged = [](const Meeting& meeting) {
    return (meeting.outbound && meeting.outbound->sender.unjudged) ||
           (meeting.inbound && meeting.inbound->sender.unjudged);
  };
  Verdict verdict = Verdict::kInSync;
  for (const PortProbe& port : ports) {
    if (contains(findings_of(port), true, &ProbeFinding::fails)) {
      return Verdict::kWrong;
    }
    if (!port.congestion_error.empty() || std::ranges::any_of(port.meetings, is_unjudged)) {
      verdict = Verdict::kUnknown;
    }
  }
  return verdict;
}

}  // namespace rdma_qos
