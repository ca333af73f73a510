#include <algorithm>

#include <gmock/gmock.h>

#include "commands/watch/output.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;
using testing::Not;

WatchSample ten_busy_ports() {
  WatchSample sample;
  for (int number = 0; number < 10; ++number) {
    sample.ports.push_back({.name = "enp" + std::to_string(200 + number) + "s0f0np0",
                            .group = "gpu",
                            .rates = {
                                .lossless_bits = {390e9, 390e9},
                                .pauses = {3000, 0},
                                .discards = 0,
                                .out_of_sequence = 1,
                                .retransmissions = 0,
                            }});
  }
  return sample;
}

std::vector<std::string> marked_rows(const WatchSample& sample, const ViewStyle& style = {}) {
  std::vector<std::string> lines = watch_view(sample, style);
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with('!'); });
  return lines;
}

TEST(WatchView, MarksEveryPortWithAFindingAndNamesTheWorst) {
  WatchSample sample = ten_busy_ports();
  EXPECT_THAT(marked_rows(sample), testing::IsEmpty());
  sample.ports[9].findings = {{HealthCheck::kPauseTx, HealthLevel::kFail, {}, "stalled", "enp209"}};
  EXPECT_THAT(marked_rows(sample, {.rows = 5}), testing::ElementsAre(HasSubstr("enp209")));
  for (PortRates& port : sample.ports) {
    port.findings.push_back({HealthCheck::kPauseRx, HealthLevel::kWarn});
  }
  EXPECT_EQ(marked_rows(sample).size(), 10U);
  EXPECT_THAT(watch_view(sample, {}).back(), testing::EndsWith("enp209: stalled"));
  EXPECT_THAT(watch_lines(sample), testing::EndsWith(" pause_tx,pause_rx\n"));
}

TEST(WatchView, FitsEveryTerminal) {
  WatchSample sample = ten_busy_ports();
  sample.ports[0] = {.name = std::string(300, 'x'),
                     .group = std::string(300, 'y'),
                     .state = PortRates::State::kMissing};
  sample.ports[1].rates = {.all_bits = {1e20, 1e20}, .ecn_marks = 999.6};
  for (std::size_t columns = 8; columns < 220; ++columns) {
    const std::size_t rows = 1 + columns % 20;
    const std::vector<std::string> lines = watch_view(sample, {columns, rows, true});
    EXPECT_LE(lines.size(), rows);
    for (const std::string& line : lines) {
      EXPECT_LE(width_of(line), columns) << line;
    }
  }
  EXPECT_THAT(watch_view({}, {}).back(), HasSubstr("there is no RoCE port"));
}

TEST(WatchView, AnUnsplitThroughputIsAnUpperBound) {
  const WatchSample sample{
      .ports = {{.name = "ice0", .rates = {.all_bits = {40e9, 2e9}, .discards = 0}}}};
  EXPECT_THAT(split(watch_view(sample, {})[2], " "),
              testing::ElementsAre("ice0", "?", "<42G", "?", "?", "?", "?", "0", "?"));
}

TEST(WatchOutput, NamesStayText) {
  const WatchSample sample{.ports = {{.name = "a\x1b[2J", .group = "b\n\xff\x1b"}}};
  for (const std::string& text : {join(watch_view(sample, {.columns = 160}), "") + "\n",
                                  watch_lines(sample), json_text(watch_as_json(sample), -1)}) {
    EXPECT_THAT(text, Not(HasSubstr("\x1b")));
    EXPECT_EQ(std::ranges::count(text, '\n'), 1) << text;
  }
}

TEST(WatchOutput, ShortRatesRoundNothingAway) {
  for (const auto& [rate, text] : {std::pair{0.0, "0"},
                                   {0.001, "0.1"},
                                   {0.96, "1"},
                                   {999.4, "999"},
                                   {999.6, "1.0k"},
                                   {9960, "10k"},
                                   {4e11, "400G"}}) {
    EXPECT_EQ(short_rate(rate), text);
  }
}

}  // namespace
}  // namespace rdma_qos
