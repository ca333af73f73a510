#include <gmock/gmock.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/output/metrics.hpp"
#include "rdma_qos/output/report.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

NicReport port(const std::string& name, Status status) {
  const Row pfc{Setting::kPfc,
                name,
                PrioritySet{Priority(5)},
                status == Status::kOk ? PrioritySet{Priority(5)} : PrioritySet(),
                {status, status == Status::kOk ? "" : "why", status == Status::kOk ? "" : "how"}};
  return {.name = name,
          .group = "gpu",
          .rdma_device = "mlx5_0",
          .settings = {.rows = {pfc, {Setting::kCmaRoceTos, name, Tos(104), Tos(106)}}}};
}

TEST(Overview, AWrongValueStandsOutAndVfsAreSummedUp) {
  Report report{.nics = {port("eth1", Status::kOk), port("v1", Status::kOk),
                         port("v2", Status::kOk), port("v3", Status::kDrift),
                         port("eth2", Status::kDrift)}};
  report.nics[1].parent = report.nics[2].parent = report.nics[3].parent = "eth1";
  EXPECT_EQ(report_text(report, Pen(false), false),
            R"(NIC      GROUP  RDMA    TRUST  PFC    PAUSE  ECN  CNP  TOS  FORCED  STATUS
eth1     gpu    mlx5_0         5                       106          ok
  2 VFs  gpu                                                        ok
  v3     gpu    mlx5_0         none!                   106          drift
eth2     gpu    mlx5_0         none!                   106          drift

v3, eth2: drift
  pfc is none, should be 5
  reason: why
  remedy: how

1 port and 2 VFs in sync, 2 drifted.
)");
}

TEST(Overview, APortWithSeveralReasonsHasOneHeadingAndEachRemedyOnce) {
  Report report{.nics = {port("eth1", Status::kDrift)}};
  append(report.nics[0].settings.rows,
         {{Setting::kMtu,
           "eth1",
           std::uint64_t{9000},
           std::uint64_t{1500},
           {Status::kDrift, "third", "other"}},
          {Setting::kTrust, "eth1", Trust::kDscp, Trust::kPcp, {Status::kDrift, "second", "how"}}});
  EXPECT_THAT(report_text(report, Pen(false), false), HasSubstr(R"(

eth1: drift
  pfc is none, should be 5
  reason: why
  trust is pcp, should be dscp
  reason: second
  remedy: how
  mtu is 1500, should be 9000
  reason: third
  remedy: other

)"));
}

TEST(Overview, PortsShareAWarning) {
  Report report{.nics = {port("eth1", Status::kOk), port("eth2", Status::kOk)}};
  report.nics[0].warning = report.nics[1].warning = "odd";
  EXPECT_THAT(report_text(report, Pen(false), false),
              HasSubstr("\n\neth1, eth2: warning: odd\n\n"));
}

TEST(Overview, LongNamesAreShortenedToFit) {
  Report report{.nics = {port("enp193s0f1np1v7", Status::kContested)}};
  report.nics[0].group = std::string(80, 'g');
  report.nics[0].rdma_device = std::string(63, 'r');
  for (const std::string& line : split(overview_table(report, Pen(false)), "\n")) {
    EXPECT_LE(line.size(), 100U) << line;
  }
  EXPECT_THAT(overview_table(report, Pen(false)), HasSubstr("enp193s0f1np1v7"));
}

TEST(Detail, SplitsTheTos) {
  EXPECT_THAT(detail_view({.nics = {port("eth1", Status::kOk)}}, Pen(false)),
              HasSubstr("106 (DSCP 26, ECN bits 10)"));
}

TEST(Output, NamesStayText) {
  Report report{.nics = {port("e\x1b[2J\xff", Status::kFailed)}};
  report.nics[0].group = "a\"\nINJECTED\x1b";
  for (const std::string& text :
       {report_text(report, Pen(false), false), report_text(report, Pen(false), true),
        json_text(report_as_json(report, false))}) {
    EXPECT_EQ(text.find_first_of("\x1b\xff"), std::string::npos) << text;
    EXPECT_THAT(text, Not(HasSubstr("\nINJECTED")));
  }
}

TEST(Audit, AProblemIsLoggedWhenItStartsAndWhenItEnds) {
  AuditTrail audit;
  const auto visit = [&](Status status) {
    return audit.entries_for(port("eth1", status), Trigger::kPeriodicCheck);
  };
  EXPECT_THAT(visit(Status::kOk), IsEmpty());
  EXPECT_EQ(visit(Status::kContested).at(0).id, message_id::kContested);
  EXPECT_THAT(visit(Status::kContested), IsEmpty());
  EXPECT_EQ(visit(Status::kOk).at(0).id, message_id::kRecovered);
  EXPECT_THAT(visit(Status::kOk), IsEmpty());
}

// The lab's cards do not count these, so tests/release cannot hold the name.
TEST(Metrics, KeepTheGlobalPauseCounterOfTheFirstRelease) {
  PortMetrics paused{.report = {.name = "eth1"}};
  paused.counters.ethernet.global_pauses = {1, 2};
  EXPECT_THAT(metrics_text({.ports = {paused}}),
              testing::ContainsRegex("\nrdma_qos_port_global_pause_frames_total.*\"tx\"} 2\n"));
}

}  // namespace
}  // namespace rdma_qos
