#include <algorithm>

#include <gtest/gtest.h>

#include "reconcile/learn.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

constexpr Time kStart{1h};

Row pfc_row(Status status, unsigned mask = 0x20) {
  return {.setting = Setting::kPfc,
          .desired = PrioritySet::from_mask(mask),
          .actual = PrioritySet(),
          .condition = {status}};
}

/// The times of our writes in a day in which each one meets the same fate at once.
std::vector<Duration> writes_in_a_day(WriteOutcome outcome) {
  SettingHistory history;
  note_reading(history, pfc_row(Status::kOk), kStart);
  std::vector<Duration> times;
  for (Time now = kStart; now < kStart + 24h; now = std::max(now + 100ms, next_write(history))) {
    note_reading(history, pfc_row(Status::kDrift), now);
    history.failure = outcome == WriteOutcome::kAccepted ? "" : "failed";
    note_write(history, outcome, true, now);
    note_reading(history,
                 pfc_row(outcome == WriteOutcome::kAccepted ? Status::kOk : Status::kDrift), now);
    times.push_back(now - kStart);
  }
  return times;
}

long count_before(const std::vector<Duration>& times, Duration limit) {
  return std::count_if(times.begin(), times.end(), [&](Duration time) { return time < limit; });
}

TEST(Backoff, AFightCostsFewBouncesCountingBothSides) {
  const std::vector<Duration> times = writes_in_a_day(WriteOutcome::kAccepted);
  EXPECT_LE(2 * count_before(times, 1min) + 1, 6);
  EXPECT_EQ(times.back() - times[times.size() - 2], 20min);
}

TEST(Backoff, FailedWritesAreRetriedForEverButRarely) {
  for (const WriteOutcome outcome : {WriteOutcome::kRefused, WriteOutcome::kDidNotStick}) {
    const std::vector<Duration> times = writes_in_a_day(outcome);
    EXPECT_EQ(times.at(1), 1s);
    EXPECT_LE(count_before(times, 1min), 6);
    EXPECT_GE(times.back() - times[times.size() - 2], 10min);
    EXPECT_GT(times.back(), 23h);
  }
}

TEST(Backoff, AQuietSpellOrANewValueEndsAFight) {
  SettingHistory fought;
  note_reading(fought, pfc_row(Status::kOk), kStart);
  note_write(fought, WriteOutcome::kAccepted, true, kStart);
  note_write(fought, WriteOutcome::kAccepted, true, kStart);
  const auto contested_after = [&](const Row& row, Duration elapsed) {
    SettingHistory history = fought;
    note_reading(history, row, kStart + elapsed);
    return is_contested(history);
  };
  EXPECT_TRUE(contested_after(pfc_row(Status::kOk), 19min));
  EXPECT_TRUE(contested_after(pfc_row(Status::kDrift), 21min));
  EXPECT_FALSE(contested_after(pfc_row(Status::kOk), 21min));
  EXPECT_FALSE(contested_after(pfc_row(Status::kDrift, 0x08), 1s));
}

TEST(Bond, AMemberHasRecoveredWhenItsLinkIsBackOrAfterThirtySeconds) {
  const Interruption interruption{kStart, 4};
  LinkState link{.is_up = true, .has_carrier = true, .carrier_changes = 4};
  EXPECT_FALSE(interruption.is_over(link, kStart + 1s)) << "the drop may be yet to come";
  EXPECT_TRUE(interruption.is_over(link, kStart + 3s));
  link.carrier_changes = 6;
  EXPECT_TRUE(interruption.is_over(link, kStart + 1s));
  link.usable_by_bond = false;
  EXPECT_FALSE(interruption.is_over(link, kStart + 29s));
  EXPECT_TRUE(interruption.is_over(link, kStart + 30s));
}

// Files that a release wrote must open in every later one, so this text never changes.
TEST(Memory, FormatOneOpensWhole) {
  const std::string saved =
      R"({"configured":true,"doubt":"until_reload","interruption":{"carrier_changes_before":4,)"
      R"("time_ns":3600000000000},"link_index":7,"rdma_generation":9,"repairs":3,"settings":{"pfc":)"
      R"({"desired":"5","failure":"no","last_write_may_interrupt":true,)"
      R"("last_write_ns":3600000000000,"refusals":1,"strikes":2,"was_right":true}},"version":1,)"
      R"("last_values":{"pfc":"3"}})";
  const History memory{.link_index = 7,
                       .rdma_generation = 9,
                       .app_table = AppTableState::kNeedsReload,
                       .configured = true,
                       .interruption = Interruption{kStart, 4},
                       .repairs = 3,
                       .settings = {{{Setting::kPfc}, {"5", true, 2, 1, kStart, true, "no"}}},
                       .last_values = {{Setting::kPfc, "3"}}};
  EXPECT_EQ(value_or_throw(parse_history(saved)), memory);
  EXPECT_EQ(value_or_throw(parse_history(serialize(memory))), memory);
  EXPECT_FALSE(parse_history(saved.substr(0, 40)));
  EXPECT_EQ(value_or_throw(parse_history(R"({"later":1,"settings":{"later":{}}})")), History{});
}

TEST(Memory, AMoveOfTheLastReleaseOpensAndSoDoesOursAndANewerFormatIsRefused) {
  const auto move_in = [](const std::string& text) {
    return value_or_throw(parse_history(text)).move;
  };
  EXPECT_EQ(move_in(R"({"move":{"from":{"pfc":32},"may_interrupt":true}})"),
            (Move{MoveState::kUnderWay, {{"pfc", 32}}}));
  EXPECT_EQ(move_in(R"({"move":{"from":{},"may_interrupt":true}})"), Move{MoveState::kStuck});
  const History history{.move = {MoveState::kHeld, {{"pfc", 32}}, Tos(160), "goal"},
                        .settings = {{{Setting::kVlanPriority, "12"}, {"3"}}},
                        .reached = {{Setting::kTrust, "dscp"}}};
  EXPECT_EQ(value_or_throw(parse_history(serialize(history))), history);
  EXPECT_EQ(parse_history(R"({"version":2})").error().message,
            "is in the format of a newer release");
  EXPECT_FALSE(parse_originals(R"({"version":2,"values":{}})"));
}

TEST(Memory, ANumberOutOfRangeMakesAFileDamaged) {
  const auto with_pfc = [](const std::string& field) {
    return parse_history(R"({"settings":{"pfc":{)" + field + "}}}", kStart);
  };
  EXPECT_TRUE(with_pfc(R"("last_write_ns":1)"));
  for (const char* field : {R"("last_write_ns":9000000000000000000)", R"("last_write_ns":-1)",
                            R"("strikes":4294967296)", R"("refusals":-1)", R"("strikes":1.5)"}) {
    EXPECT_FALSE(with_pfc(field)) << field;
  }
  EXPECT_TRUE(parse_originals(R"({"values":{"cma_roce_tos":160}})"));
  EXPECT_FALSE(parse_originals(R"({"values":{"cma_roce_tos":256}})"));
  EXPECT_FALSE(parse_originals(R"({"values":{"pfc":256}})"));
}

}  // namespace
}  // namespace rdma_qos
