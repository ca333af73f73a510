#include "engine_test.hpp"
#include "rdma_qos/model/report.hpp"

namespace rdma_qos {

namespace {

using testing::HasSubstr;

class Disruption : public EngineTest {
 protected:
  void expect_one_down_at_a_time(const std::function<void(const std::string&)>& apply) {
    FakePort& first = kernel_.plug("eth1");
    FakePort& second = kernel_.plug("eth2");
    kernel_.make_bond("bond0", {&first, &second});
    apply("check_interval: 1h\ngroups: {gpu: {nics: bond0, rdma: {priority: 5}}}");
    EXPECT_TRUE(is_lossless(first));
    EXPECT_TRUE(is_lossless(second));
    ASSERT_EQ(first.bounces.size() + second.bounces.size(), 2U);
    EXPECT_GE(std::chrono::abs(first.bounces.at(0) - second.bounces.at(0)), FakeKernel::kBounce);
  }
};

TEST_F(Disruption, TheDaemonTakesOneMemberOfABondDownAtATime) {
  expect_one_down_at_a_time([&](const std::string& profile) { start(profile); });
}

TEST_F(Disruption, SoDoesOnce) {
  expect_one_down_at_a_time([&](const std::string& profile) {
    EXPECT_EQ(verdict_of(pass(profile, {.write = true})), Verdict::kInSync);
  });
}

TEST_F(Disruption, WhenDownHoldsABounceUntilTheCarrierGoes) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with("disruptive_changes: when_down"));
  ASSERT_TRUE(is_lossless(port)) << "a new port is set up at once";

  const std::string changed = profile_with("disruptive_changes: when_down, pfc: [3, 5]");
  reload(changed);
  run_for(3h);
  EXPECT_EQ(port.pfc(), 0x20U);
  EXPECT_THAT(queried(changed, Setting::kPfc).reason, HasSubstr("when_down"));
  kernel_.set_carrier(port, false);
  run_for(1s);
  EXPECT_EQ(port.pfc(), 0x28U);
}

TEST_F(Disruption, APortWithConnectionsIsInUseAtTheFirstStart) {
  FakePort& busy = kernel_.plug("eth1");
  const FakePort& idle = kernel_.plug("eth2");
  busy.users.insert(kJob);
  start(profile_with("disruptive_changes: when_down"));
  EXPECT_TRUE(busy.bounces.empty());
  EXPECT_TRUE(is_lossless(idle));
}

TEST_F(Disruption, AndOnGoingFromObserveToEnforce) {
  FakePort& port = kernel_.plug("eth1");
  port.users.insert(kJob);
  start("mode: observe\n" + profile_with("disruptive_changes: when_down"));
  reload(profile_with("disruptive_changes: when_down"));
  EXPECT_TRUE(port.bounces.empty());
  EXPECT_TRUE(daemon_->is_ready()) << "a held change ends the reload";
}

TEST_F(Disruption, WhenIdleWaitsForTheLastConnectionOfThePortAndItsVfs) {
  FakePort& port = kernel_.plug("eth1");
  FakePort& vf = kernel_.plug("vf1", "mlx5_core", &port);
  start(profile_with("disruptive_changes: when_idle"));
  port.users.insert(kJob);
  vf.users.insert({.kernel_module = "nvme_rdma"});
  kernel_.files["/proc/812/comm"] = "python3\n";
  const std::string changed = profile_with("disruptive_changes: when_idle, pfc: [3, 5]");
  reload(changed);
  EXPECT_THAT(queried(changed, Setting::kPfc).reason, HasSubstr("python3 (pid 812) on rdma_eth1"));

  port.users.clear();
  EXPECT_THAT(queried(changed, Setting::kPfc).reason,
              HasSubstr("kernel module nvme_rdma on rdma_vf1"));
  run_for(2s);
  const int reads = port.reads;
  run_for(10min);
  EXPECT_EQ(port.pfc(), 0x20U);
  EXPECT_EQ(port.reads, reads) << "waiting costs no firmware command";
  vf.users.clear();
  run_for(2s);
  EXPECT_EQ(port.pfc(), 0x28U);
}

TEST_F(Disruption, NowRunsWhatIsHeld) {
  FakePort& port = kernel_.plug("eth1");
  port.users.insert(kJob);
  const std::string profile = profile_with("disruptive_changes: when_idle");
  EXPECT_NE(verdict_of(pass(profile, {.write = true})), Verdict::kInSync);
  EXPECT_TRUE(port.bounces.empty());
  pass(profile, {.write = true, .now = true});
  EXPECT_TRUE(is_lossless(port));
}

class HalfABond : public EngineTest {
 protected:
  void change_under(const std::string& moment) {
    kernel_.make_bond("bond0", {&live_, &dead_});
    start(profile_with("disruptive_changes: " + moment));
    run_for(1min);
    kernel_.set_carrier(dead_, false);
    live_.bounces.clear();
    changed_ = profile_with("pfc: [3, 5], disruptive_changes: " + moment);
    reload(changed_);
  }

  FakePort& live_ = kernel_.plug("eth1");
  FakePort& dead_ = kernel_.plug("eth2");
  std::string changed_;
};

TEST_F(HalfABond, WhenIdleNeverTakesTheLastMemberDown) {
  change_under("when_idle");
  run_for(2h);
  EXPECT_TRUE(live_.bounces.empty());
  EXPECT_THAT(queried(changed_, Setting::kPfc).reason, HasSubstr("whole bond"));
  kernel_.set_carrier(dead_, true);
  run_for(2s);
  EXPECT_EQ(live_.pfc(), 0x28U);
}

TEST_F(HalfABond, NorDoesWhenDown) {
  change_under("when_down");
  run_for(2h);
  EXPECT_TRUE(live_.bounces.empty());
}

TEST_F(HalfABond, NowWaitsForTheOtherMemberAndThenSaysWhatItDoes) {
  change_under("now");
  run_for(20s);
  EXPECT_TRUE(live_.bounces.empty());
  EXPECT_FALSE(daemon_->is_ready()) << "the reload waits too";
  EXPECT_THAT(pass(changed_, {}).nics.at(0).settings.cautions,
              testing::ElementsAre(HasSubstr("whole bond goes down")));
  run_for(10s);
  EXPECT_EQ(live_.pfc(), 0x28U);
  EXPECT_EQ(logged("last live member of bond0"), 1);
  EXPECT_TRUE(daemon_->is_ready());
}

}  // namespace

}  // namespace rdma_qos
