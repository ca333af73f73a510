#include <algorithm>

#include "support/example_host.hpp"

namespace lab {
namespace {

class Bonds : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    first_ = plug_wrong_port("eth1", "mlx5_0");
    second_ = plug_wrong_port("eth2", "mlx5_1");
    must("ip link add bond7 up type bond mode active-backup miimon 100");
  }

  static void enslave(const std::string& port) {
    must("ip link set " + port + " down");
    must("ip link set " + port + " master bond7");
  }

  void form_lag() const {
    enslave("eth1");
    enslave("eth2");
    first_.control("lag peer=" + second_.address());
  }

  /// From the first loss of carrier to its last return.
  static std::pair<long, long> outage_of(const Nic& port) {
    std::vector<Change> changes = port.history();
    std::erase_if(changes, [](const Change& change) { return change.key != "carrier"; });
    return {changes.at(0).time_ns, changes.back().time_ns};
  }

  void expect_one_down_at_a_time(const std::function<void()>& apply) const {
    form_lag();
    for (const Nic& port : {first_, second_}) {
      ASSERT_TRUE(port.reaches("carrier=1"));
      port.control("set bounce_ms=2500");
      port.control("clear");
    }
    write_profile(kNoPeriodicCheck + "groups: {gpu: {nics: bond7, rdma: {priority: 5}}}");
    apply();
    ASSERT_TRUE(first_.reaches("pfc=0x20 trust_dscp=1 carrier=1 bounces=1"));
    ASSERT_TRUE(second_.reaches("pfc=0x20 trust_dscp=1 carrier=1 bounces=1"));
    const auto [earlier, later] = std::minmax({outage_of(first_), outage_of(second_)});
    EXPECT_LT(earlier.second, later.first);
  }

  Nic first_{""};
  Nic second_{""};
};

const std::string kPortValues = kDscpTrust + "pfc=0x20 cnp_dscp=48 ecn_np=0x21 ";

TEST_F(Bonds, MembersJoinAndLeaveWhileTheDaemonRuns) {
  must("ip link add link bond7 name bond7.100 type vlan id 100");
  write_profile(kNoPeriodicCheck +
                "groups: {gpu: {nics: bond7.100, expect_nics: 0, rdma: {priority: 5}}}");
  start_and_settle();
  EXPECT_EQ(total_writes(), 0);

  form_lag();
  EXPECT_TRUE(first_.reaches(kPortValues + "rdma=mlx5_bond_0 cm_tos=160 traffic_class=160"));
  EXPECT_TRUE(second_.reaches(kPortValues));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(Report(qosd("--query --json").out).setting("eth2", "cma_roce_tos", "target"),
            "mlx5_bond_0");

  second_.control("set pfc=0");
  EXPECT_TRUE(exits(qosd("--query bond7"), 1)) << "the standby member counts too";

  must("ip link set eth2 nomaster");
  first_.control("unlag");
  EXPECT_TRUE(first_.reaches("rdma=mlx5_0 cm_tos=160"));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(second_.has("rdma=mlx5_1 cm_tos=0"));
}

TEST_F(Bonds, TheDaemonTakesOneMemberDownAtATime) {
  expect_one_down_at_a_time(unit::start_without_waiting);
}

TEST_F(Bonds, SoDoesOnce) {
  expect_one_down_at_a_time([] { EXPECT_TRUE(exits(qosd("--once"), 0)); });
}

TEST_F(Bonds, GroupsThatDisagreeAboutTheSharedDeviceAreReported) {
  form_lag();
  write_profile(
      "groups: {a: {nics: eth1, rdma: {priority: 5}}, b: {nics: eth2, rdma: {priority: 2}}}");
  const Outcome outcome = qosd("--once --json");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_TRUE(
      contains(Report(outcome.out).setting("eth1", "cma_roce_tos", "reason"), "shared with eth2"));
  EXPECT_TRUE(first_.has("pfc=0x20 cm_tos=0 traffic_class=-1"));
  EXPECT_TRUE(second_.has("pfc=0x04"));
}

}  // namespace
}  // namespace lab
