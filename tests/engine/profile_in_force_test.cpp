#include "engine_test.hpp"

namespace rdma_qos {
namespace {

class ProfileInForce : public EngineTest {
 protected:
  /// Stops at the very turn that makes it true, which `run_for()` would pass.
  void turn_until(const std::function<bool()>& is_done) {
    for (int turn = 0; turn < 100 && !is_done(); ++turn) {
      kernel_.wait_until(std::min(daemon_->turn(), kernel_.now() + 10ms));
    }
  }
};

TEST_F(ProfileInForce, AReloadEndsWhenEveryPortHasChanged) {
  const std::array ports{&kernel_.plug("eth1"), &kernel_.plug("eth2")};
  start(profile_with());
  run_for(1min);
  folder_.write("profile.yaml", profile_with("pfc: [3, 5]"));
  daemon_->reload();
  turn_until([&] { return daemon_->is_ready(); });
  EXPECT_TRUE(daemon_->is_ready());
  for (const FakePort* port : ports) {
    EXPECT_EQ(port->pfc(), 0x28U);
  }
}

TEST_F(ProfileInForce, EveryEditBeforeTheDaemonIsReadyIsLoaded) {
  const FakePort& port = kernel_.plug("eth1");
  start_without_waiting(profile_with());
  folder_.write("profile.yaml", profile_with("pfc: [3, 5]"));
  turn_until([&] { return logged("loaded") != 0; });
  ASSERT_EQ(logged("loaded"), 1);
  ASSERT_FALSE(daemon_->is_ready());
  folder_.write("profile.yaml", profile_with("pfc: [4, 5]"));
  run_for(1min);
  EXPECT_TRUE(daemon_->is_ready());
  EXPECT_EQ(port.pfc(), 0x30U);
}

TEST_F(ProfileInForce, PortsThatLeaveManagementAreNamed) {
  const FakePort& port = kernel_.plug("eth1");
  kernel_.plug("vf1", "mlx5_core", &port);
  kernel_.plug("eth9");
  start(profile_with());
  reload(profile_with("ecn: all"));
  EXPECT_EQ(logged("left management"), 0);
  reload("");
  EXPECT_EQ(logged("eth1: it left management"), 1);
  EXPECT_EQ(logged("1 VF left management"), 1);
  EXPECT_EQ(logged("left management"), 2);
}

}  // namespace
}  // namespace rdma_qos
