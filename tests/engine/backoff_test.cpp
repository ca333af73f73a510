#include "engine_test.hpp"
#include "rdma_qos/model/report.hpp"

namespace rdma_qos {

namespace {

using testing::HasSubstr;

using Backoff = EngineTest;

TEST_F(Backoff, AScriptThatKeepsReturningIsNamedAndCostsFewBounces) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  port.bounces.clear();
  kernel_.files["/run/systemd/units/invocation:rdma-qos.service"] = "";
  const auto fight_for = [&](Duration duration, Duration period) {
    for (const Time end = kernel_.now() + duration; kernel_.now() < end; run_for(period)) {
      kernel_.set_pfc(port, {.capability = 8, .delay = 7});
    }
  };
  fight_for(20s, 2s);
  EXPECT_THAT(daemon_->status(), HasSubstr("1 contested"));
  EXPECT_THAT(queried(profile_with(), Setting::kPfc).reason, HasSubstr("rdma-qos.service"));
  start(profile_with());
  fight_for(20s, 2s);
  EXPECT_EQ(port.bounces.size(), 5U) << "a restart must not start the fight afresh";

  // Nothing but the end of the backoff can bring this repair.
  run_for(30s);
  EXPECT_TRUE(is_lossless(port));
  EXPECT_EQ(port.bounces.size(), 6U);

  fight_for(1h, 1min);
  port.bounces.clear();
  fight_for(1h, 1min);
  EXPECT_LE(port.bounces.size(), 6U);
  EXPECT_GE(port.bounces.size(), 4U) << "it never gives up";
}

TEST_F(Backoff, AReloadEndsIt) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  for (int round = 0; round < 3; ++round) {
    kernel_.set_pfc(port, {.capability = 8, .delay = 7});
    run_for(4s);
  }
  ASSERT_EQ(port.pfc(), 0U);
  reload(profile_with());
  EXPECT_TRUE(is_lossless(port));
}

TEST_F(Backoff, DriverReloadsAreNoFight) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  for (int round = 0; round < 7; ++round) {
    kernel_.reload_driver(port);
    run_for(1s);
    ASSERT_TRUE(is_lossless(port)) << round;
  }
  EXPECT_EQ(logged("contested"), 0);
}

TEST_F(Backoff, ARefusedWriteIsRetriedEverMoreRarelyAndHoldsUpNothingElse) {
  FakePort& port = kernel_.plug("eth1");
  const FakePort& other = kernel_.plug("eth2");
  std::vector<Time> tries;
  port.refuses = [&](const Action& action) {
    if (is_a<SetPfc>(action)) {
      tries.push_back(kernel_.now());
    }
    return is_a<SetPfc>(action);
  };
  start(profile_with());
  EXPECT_TRUE(is_lossless(other));
  EXPECT_EQ(kernel_.files[port.ecn_directory() + "/roce_np/cnp_dscp"], "48");
  EXPECT_EQ(daemon_->status(), "1 port in sync, 1 failed");

  run_for(40min);
  std::vector<long> pauses;
  for (std::size_t index = 1; index < tries.size(); ++index) {
    pauses.push_back((tries[index] - tries[index - 1]) / 1s);
  }
  EXPECT_THAT(pauses, testing::ElementsAre(1, 2, 4, 15, 60, 120, 240, 480, 600, 600));
  EXPECT_EQ(logged("could not set pfc to 5"), 1);

  port.refuses = nullptr;
  run_for(10min);
  EXPECT_TRUE(is_lossless(port));
  EXPECT_EQ(daemon_->status(), "2 ports in sync");
}

TEST_F(Backoff, AWriteThatDoesNotStickBacksOffToo) {
  FakePort& port = kernel_.plug("eth1");
  port.ignores = is_a<SetPfc>;
  const std::string profile =
      "check_interval: 1s\ngroups: {gpu: {nics: eth1, rdma: {priority: 5}}}";
  start(profile);
  run_for(50s);
  const Condition pfc = queried(profile, Setting::kPfc);
  EXPECT_EQ(pfc.status, Status::kFailed);
  EXPECT_THAT(pfc.reason, HasSubstr("did not stick"));
  EXPECT_EQ(port.bounces.size(), 2U);
  EXPECT_EQ(port.dcb.apps.size(), 64U);
  EXPECT_EQ(kernel_.files[port.cm_file("default_roce_tos")], "160");
}

TEST_F(Backoff, TheNextProcessRewritesATableWhoseWriteWasRefused) {
  FakePort& port = kernel_.plug("eth1");
  ASSERT_EQ(verdict_of(pass(profile_with(), {.write = true})), Verdict::kInSync);
  port.refuses = is_a<AddApps>;
  ASSERT_EQ(verdict_of(pass(profile_with("dscp_map: {46: 6}"), {.write = true})), Verdict::kWrong);
  port.refuses = nullptr;
  EXPECT_EQ(queried(profile_with(), Setting::kTrust).status, Status::kDrift);
  EXPECT_EQ(verdict_of(pass(profile_with(), {.write = true})), Verdict::kInSync);
}

}  // namespace

}  // namespace rdma_qos
