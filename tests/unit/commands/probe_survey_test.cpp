#include <random>

#include <gmock/gmock.h>

#include "commands/probe/survey.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

using Path = std::function<std::optional<Tos>(unsigned flow, unsigned size, Tos tos)>;

// With this max_loss the fewest datagrams are enough, so no test waits for the clock.
constexpr Wanted kWantedOfPath{Dscp(26), Priority(3), Dscp(48), 0.005};

// "check: what was seen", without the advice.
std::string seen_on(const Path& path, const Wanted& wanted = kWantedOfPath) {
  const ProbeEnd sender{.tos = Tos(104), .wanted = wanted};
  const auto send = [&](const std::vector<unsigned>& flows, unsigned size, Tos tos) {
    EXPECT_LE(flows.size() * size, 32 * 1024U);
    wire::Arrivals arrivals;
    for (std::size_t index = 0; index < flows.size(); ++index) {
      arrivals.classes.at(index) = path(flows[index], size, tos);
      arrivals.arrived += arrivals.classes.at(index) ? 1U : 0U;
    }
    return arrivals;
  };
  return join(findings_of({.sender = sender, .survey = survey_path(sender, 4096, send)}), "; ",
              [](const ProbeFinding& finding) { return split(finding.reason, ":").front(); });
}

std::optional<Tos> unless(bool is_dropped, Tos tos) {
  return is_dropped ? std::nullopt : std::optional(tos);
}

TEST(ProbeSurvey, FindsWhatAHopDoesToTheHeader) {
  EXPECT_EQ(seen_on([](unsigned, unsigned, Tos tos) { return tos; }), "");
  EXPECT_EQ(seen_on([](unsigned, unsigned, Tos tos) { return Tos(tos.value() | 3); }), "")
      << "marked";
  EXPECT_EQ(seen_on([](unsigned flow, unsigned, Tos tos) { return flow < 8 ? Tos(2) : tos; }),
            "DSCP 26 arrives as 0 on 8 of 128 flows");
  const Path clears = [](unsigned, unsigned, Tos tos) { return tos_of(dscp_of(tos)); };
  EXPECT_EQ(seen_on(clears), "the ECN bits arrive cleared on 128 of 128 flows");
  Wanted without_ecn = kWantedOfPath;
  without_ecn.ecn = false;
  EXPECT_EQ(seen_on(clears, without_ecn), "");
  EXPECT_EQ(
      seen_on([](unsigned, unsigned, Tos tos) { return dscp_of(tos) == Dscp(48) ? Tos(2) : tos; }),
      "the CNPs' DSCP 48 arrives as 0 on 128 of 128 flows");
}

TEST(ProbeSurvey, NamesACauseAndNotItsSideEffects) {
  EXPECT_EQ(
      seen_on([](unsigned, unsigned, Tos tos) { return unless(dscp_of(tos) == Dscp(48), tos); }),
      "the CNPs' DSCP 48 is dropped on 128 of 128 flows");
  EXPECT_EQ(seen_on([](unsigned flow, unsigned, Tos tos) { return unless(flow % 16 == 0, tos); }),
            "8 of 128 flows lose every datagram");
  EXPECT_EQ(seen_on([](unsigned flow, unsigned size, Tos tos) {
              return unless(flow == 99 && size > 1400, tos);
            }),
            "1024 bytes pass and the RDMA MTU of 4096 does not");
  EXPECT_EQ(seen_on([](unsigned, unsigned, Tos tos) { return unless(true, tos); }),
            "no datagram with DSCP 26 arrives");
}

TEST(ProbeSurvey, RandomLossIsOnlyLossAndOnlyAboveTheLimit) {
  std::mt19937 random(
      1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): seeded
  for (const unsigned per_mille : {1U, 20U, 200U}) {
    const std::string seen = seen_on(
        [&](unsigned, unsigned, Tos tos) { return unless(random() % 1000 < per_mille, tos); });
    EXPECT_THAT(seen,
                testing::MatchesRegex(
                    per_mille == 1 ? "" : "[0-9]+ of [0-9]+ datagrams are lost, above max_loss"));
  }
}

TEST(ProbeSurvey, ALateDatagramIsNotLost) {
  std::uint32_t on_the_way = 0;
  const auto send = [&](const std::vector<unsigned>& flows, unsigned, Tos) {
    return wire::Arrivals{.late =
                              std::exchange(on_the_way, static_cast<std::uint32_t>(flows.size()))};
  };
  const Load load = load_path({}, 4096, std::chrono::milliseconds(20), send);
  EXPECT_GT(load.datagrams, 0U);
  EXPECT_EQ(load.lost, 0U);
}

}  // namespace
}  // namespace rdma_qos
