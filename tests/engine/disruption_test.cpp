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
    apply("check_interval: 1h\ngroups: {gpu: {nics: bond0}}");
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

}  // namespace

}  // namespace rdma_qos
