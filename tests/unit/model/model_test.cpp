#include <type_traits>

#include <gtest/gtest.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/model/report.hpp"

namespace rdma_qos {
namespace {

static_assert(!std::is_convertible_v<Dscp, Tos> && !std::is_convertible_v<int, Priority>);

TEST(Text, PrintableEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\n\x1b[31m"), "a\\x0a\\x1b[31m");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");
  EXPECT_EQ(printable("\xff\xc0\xaf\xe2\x82"), "\\xff\\xc0\\xaf\\xe2\\x82");
  EXPECT_EQ(printable("größe 存储"), "größe 存储");
}

TEST(Text, NumbersAreNeverOctal) {
  EXPECT_EQ(parse_unsigned("010\n"), 10U);
  EXPECT_EQ(parse_unsigned("0x1a"), 26U);
  for (const char* bad : {"", "-1", "1x", "0x", "99999999999999999999"}) {
    EXPECT_EQ(parse_unsigned(bad), std::nullopt) << bad;
  }
}

TEST(Value, ADscpMapIsItsRuleAndTheExceptions) {
  DscpMap map;
  EXPECT_EQ(to_string(Value(map)), "none");
  map[26] = Priority(3);
  EXPECT_EQ(to_string(Value(map)), "26:3");
  for (const Dscp dscp : Dscp::all()) {
    map[dscp.value()] = default_priority(dscp);
  }
  map[48] = Priority(7);
  map[1].reset();
  EXPECT_EQ(to_string(Value(map)), "DSCP/8 1:unlisted 48:7");
  map[1] = Priority(2);
  EXPECT_EQ(in_words(map), "the standard map with DSCP 1 on priority 2, 48 on 7");
  map.fill(Priority(0));
  map[59] = Priority(5);
  EXPECT_EQ(to_string(Value(map)), "default:0 59:5");
}

Verdict verdict_with(Status status, bool counts) {
  return verdict_of(
      Report{.nics = {{.settings = {.rows = {{}, {.condition = {status}, .counts = counts}}}}}});
}

TEST(Report, TheVerdictIsTheWorstStatusThatCounts) {
  EXPECT_EQ(verdict_with(Status::kOk, true), Verdict::kInSync);
  EXPECT_EQ(verdict_with(Status::kUnreadable, true), Verdict::kUnknown);
  EXPECT_EQ(verdict_with(Status::kUnsupported, false), Verdict::kInSync);
  for (const Status status : {Status::kUnsupported, Status::kPending, Status::kDrift,
                              Status::kContested, Status::kFailed}) {
    EXPECT_EQ(verdict_with(status, true), Verdict::kWrong) << name_of(status);
  }
  EXPECT_EQ(verdict_of(Report{.groups = {{"gpu", {Status::kMissing}}}}), Verdict::kWrong);
}

}  // namespace
}  // namespace rdma_qos
