// What is lost comes back: on an event, or else on the periodic check.
#include "support/example_host.hpp"

namespace lab {
namespace {

using Repair = LabTest;

TEST_F(Repair, LinkFlapThatLosesSettings) {
  const Nic port = configured_port();
  port.control("set pfc=0x81 ecn_np=0x01 ecn_rp=0x80 cnp_dscp=10 cnp_802p_prio=1 traffic_class=-1");
  port.control("flap");
  EXPECT_TRUE(port.reaches(kGpuValues));
}

// The driver goes on listing the DSCP map, so only the loss of the rest can give this away.
TEST_F(Repair, LinkFlapThatAlsoLosesTrustAndTheMap) {
  const Nic port = configured_port();
  port.control("flap lose");
  EXPECT_TRUE(port.reaches(kGpuValues));
}

// Our own PFC write then hides that PFC was lost too.
TEST_F(Repair, LossBetweenTheReadAndTheWriteOfAChangeOfProfile) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));
  write_profile(gpu_profile("pfc: [3, 5], roce_mode: v1"));
  // The RoCE mode is the first thing written; strace holds the process there for a second.
  Process once("strace -qq -o /dev/null -P " + kRdmaCm +
               "mlx5_0/ports/1/default_roce_mode -e trace=write -e inject=write:delay_exit=1000000 "
               "/usr/sbin/rdma-qosd --once");
  ASSERT_TRUE(port.reaches("cm_mode=1"));
  port.control("forget");
  ASSERT_TRUE(port.has("trust_dscp=0 pfc=0x81"));
  EXPECT_TRUE(exits(once.wait(), 0));
  EXPECT_TRUE(port.has(kDscpTrust + "pfc=0x28 cnp_dscp=48"));
}

TEST_F(Repair, DriverReloadThatLosesTheFirmwareState) {
  const Nic port = configured_port();
  port.control("reload lose");
  EXPECT_TRUE(port.reaches(kGpuValues));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(port.has(kGpuValues + " bounces=2"));
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});
}

TEST_F(Repair, DriverReloadThatKeepsItCostsNoBounce) {
  const Nic port = configured_port();
  port.control("reload");
  EXPECT_TRUE(port.reaches(kGpuValues));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(port.bounces(), 1);
}

TEST_F(Repair, NicThatAppearsAfterTheStart) {
  write_profile(gpu_profile());
  start_and_settle();
  EXPECT_TRUE(plug_wrong_port("eth1", "mlx5_0").reaches(kGpuValues));
}

TEST_F(Repair, NicThatAppearsWhileTheUnitIsStarting) {
  write_profile(gpu_profile());
  unit::start_without_waiting();
  ASSERT_TRUE(eventually([] { return unit::main_pid() != 0; }));
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  EXPECT_TRUE(port.reaches(kGpuValues));
  EXPECT_TRUE(eventually([] { return unit::active_state() == "active"; }));
}

TEST_F(Repair, RdmaDeviceThatIsRegisteredAgain) {
  const Nic port = configured_port();
  port.control("hold rdma");
  port.control("release rdma");
  EXPECT_TRUE(port.reaches(kGpuValues));
}

TEST_F(Repair, ChangeAnnouncedByADcbNotification) {
  const Nic port = configured_port();
  // Unlike PFC this raises no link event.
  must("dcb app add dev eth1 dscp-prio 40:2");
  EXPECT_TRUE(port.values_ever_written("dscp_map.40").contains(2));
  EXPECT_TRUE(port.reaches(kGpuValues));
}

TEST_F(Repair, SilentLossesOnThePeriodicCheck) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile("check_interval: 3s\ngroups: {gpu: {nics: eth1, rdma: {priority: 5}}}");
  unit::start();
  ASSERT_TRUE(port.reaches(kGpuValues));
  for (const char* loss : {"set ecn_np=0x01 ecn_rp=0x80", "set cnp_dscp=10", "set pfc=0"}) {
    // A link event from the last repair must not be what finds this loss.
    ASSERT_TRUE(goes_quiet());
    port.control(loss);
    EXPECT_TRUE(port.reaches(kGpuValues)) << loss;
  }
}

}  // namespace
}  // namespace lab
