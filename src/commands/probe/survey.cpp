#include "commands/probe/survey.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace rdma_qos {
namespace {

constexpr unsigned kSmallestMtu = 256;
/// A flow that loses so many in a row is dead, and not unlucky.
constexpr unsigned kTriesOfAFlow = 8;
constexpr unsigned kGentleVolleyBytes = 32 * 1024;
/// A loss of 1% shows in so many, and twice as many judge it. A fast port goes on for a second.
constexpr std::uint64_t kFewestDatagrams = 1024;
constexpr Duration kTimeForMore = std::chrono::seconds(1);
constexpr std::uint64_t kLossBeyondDoubt = 32;
/// A volley that takes longer has a full queue before it already.
constexpr Duration kLongestVolley = std::chrono::milliseconds(250);

using FlowList = std::vector<unsigned>;

/// The fabric is tested in the profile's class, even if this host's connections lack it.
Dscp dscp_to_test(const ProbeEnd& sender) {
  return sender.wanted.dscp.value_or(dscp_of(sender.tos));
}

/// A driver need not set the ECN bits of a datagram.
Tos ecn_capable(Dscp dscp) {
  return Tos(tos_of(dscp).value() | kEcnCapable);
}

std::size_t gentle_volley(unsigned size) {
  return std::min(kGentleVolleyBytes / size, wire::kMostTold);
}

/// Leaves in `flows` those that never arrive, and gives the ToS with which the others did.
std::map<unsigned, Tos> try_flows(FlowList& flows, unsigned size, Dscp dscp,
                                  const SendVolley& send) {
  std::map<unsigned, Tos> arrived;
  for (unsigned attempt = 0; attempt < kTriesOfAFlow; ++attempt) {
    for (std::size_t first = 0; first < flows.size(); first += gentle_volley(size)) {
      const auto part =
          std::span(flows).subspan(first, std::min(gentle_volley(size), flows.size() - first));
      const wire::Arrivals arrivals = send({part.begin(), part.end()}, size, ecn_capable(dscp));
      for (std::size_t index = 0; index < part.size(); ++index) {
        if (const std::optional<Tos> tos = arrivals.classes.at(index)) {
          arrived[part[index]] = *tos;
        }
      }
    }
    std::erase_if(flows, [&](unsigned flow) { return arrived.contains(flow); });
  }
  return arrived;
}

/// Sends a volley on `flows` in turn, and counts it.
void count_volley(Load& load, const FlowList& flows, std::size_t count, unsigned size, Dscp dscp,
                  const SendVolley& send) {
  FlowList volley(count);
  for (unsigned& flow : volley) {
    flow = flows[load.datagrams++ % flows.size()];
  }
  const wire::Arrivals arrivals = send(volley, size, ecn_capable(dscp));
  load.lost += count;
  load.lost -= std::min(load.lost, std::uint64_t{arrivals.arrived} + arrivals.late);
  load.marked += arrivals.marked;
}

void count_stragglers(Load& load, const SendVolley& send) {
  for (std::uint64_t before = 0; load.lost != 0 && load.lost != before;) {
    before = load.lost;
    count_volley(load, {}, 0, 0, Dscp(), send);
  }
}

void survey_cnps(Survey& survey, FlowList flows, Dscp cnp_dscp, const SendVolley& send) {
  for (const auto& [flow, tos] : try_flows(flows, kSmallestMtu, cnp_dscp, send)) {
    if (dscp_of(tos) != cnp_dscp) {
      survey.cnps_rewritten_to = dscp_of(tos);
      flows.push_back(flow);
    }
  }
  survey.flows_without_cnps = static_cast<unsigned>(flows.size());
}

void survey_sizes(Survey& survey, FlowList flows, const SendVolley& send) {
  while (survey.passing_size > kSmallestMtu) {
    try_flows(flows, survey.passing_size, survey.dscp, send);
    if (flows.empty()) {
      return;
    }
    survey.passing_size /= 2;
  }
}

void survey_loss(Survey& survey, const FlowList& flows, const Wanted& wanted,
                 const SendVolley& send) {
  const Time end = Clock::now() + kTimeForMore;
  Load load{wanted};
  const auto wants_more = [&] {
    // Ten packets in this many are the limit.
    const bool resolves_limit = static_cast<double>(load.datagrams) * wanted.max_loss >= 10;
    return load.datagrams < (load.lost > 0 ? 2 : 1) * kFewestDatagrams ||
           (!resolves_limit && Clock::now() < end);
  };
  while (wants_more() && (load.lost < kLossBeyondDoubt || !load.is_lossy())) {
    count_volley(load, flows, gentle_volley(survey.passing_size), survey.passing_size, survey.dscp,
                 send);
  }
  count_stragglers(load, send);
  survey.datagrams = load.datagrams;
  survey.lost = load.lost;
}

}  // namespace

Survey survey_path(const ProbeEnd& sender, unsigned mtu, const SendVolley& send) {
  Survey survey{.dscp = dscp_to_test(sender), .mtu = mtu, .passing_size = mtu};
  const bool has_ip_header = sender.unjudged != Unjudged::kRoceV1;
  FlowList dead(kSurveyFlows);
  std::iota(dead.begin(), dead.end(), 0);
  FlowList live;
  for (const auto& [flow, tos] : try_flows(dead, kSmallestMtu, survey.dscp, send)) {
    live.push_back(flow);
    if (has_ip_header && dscp_of(tos) != survey.dscp) {
      ++survey.rewritten_flows;
      survey.rewritten_to = dscp_of(tos);
    }
    survey.flows_without_ecn += has_ip_header && ecn_bits(tos) == 0 ? 1U : 0U;
  }
  survey.dead_flows = static_cast<unsigned>(dead.size());
  if (has_ip_header && sender.wanted.cnp_dscp) {
    survey_cnps(survey, live, *sender.wanted.cnp_dscp, send);
  }
  if (!live.empty()) {
    survey_sizes(survey, live, send);
    survey_loss(survey, live, sender.wanted, send);
  }
  return survey;
}

Load load_path(const ProbeEnd& sender, unsigned mtu, Duration length, const SendVolley& send) {
  FlowList flows(kLoadFlows);
  std::iota(flows.begin(), flows.end(), 0);
  Load load{sender.wanted};
  const Time end = Clock::now() + length;
  unsigned count = kLoadFlows;
  for (Time start = Clock::now(); start < end; start = Clock::now()) {
    count_volley(load, flows, count, mtu, dscp_to_test(sender), send);
    count = Clock::now() - start < kLongestVolley ? std::min(2 * count, kLargestVolley) : count;
  }
  count_stragglers(load, send);
  return load;
}

}  // namespace rdma_qos
