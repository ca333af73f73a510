// Each key of the profile reaches the firmware.
#include "support/example_host.hpp"

namespace lab {
namespace {

using ProfileKeys = LabTest;

TEST_F(ProfileKeys, ExplicitValuesReplaceTheDerivedOnes) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(R"(
groups:
  gpu:
    nics: eth1
    rdma: {priority: 3, tos: 106}
    cnp: {priority: 7, dscp: 48}
    dscp_map: {46: 6, default: 0}
    pfc: [3, 4]
    ecn: [3, 4]
    roce_mode: v1
)");
  ASSERT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(port.has("trust_dscp=1 dscp_map.26=3 dscp_map.48=7 dscp_map.46=6"));
  EXPECT_TRUE(port.has("dscp_map.0=0 dscp_map.27=0 dscp_map.63=0"));
  EXPECT_TRUE(port.has("pfc=0x18 ecn_np=0x18 ecn_rp=0x18 cnp_dscp=48 cnp_802p_prio=7"));
  EXPECT_TRUE(port.has("cm_tos=106 traffic_class=106 cm_mode=1"));
}

TEST_F(ProfileKeys, SettingsCanBeSwitchedOff) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));
  ASSERT_TRUE(port.has(kGpuValues));

  write_profile(gpu_profile("trust: pcp, pfc: off, ecn: off, force_tos: false, global_pause: on"));
  ASSERT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(port.has("trust_dscp=0 pfc=0 ecn_np=0 ecn_rp=0 traffic_class=-1"));
  EXPECT_TRUE(port.has("rx_pause=1 tx_pause=1 cm_tos=160"));
}

TEST_F(ProfileKeys, GlobalPauseGoesOffAlsoWhenPfcIsAlreadyRight) {
  const Nic port = plug("mlx5 vendor=1 netdev=eth1 pfc=0x20 rx_pause=1 tx_pause=1");
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(port.has("pfc=0x20 rx_pause=0 tx_pause=0 bounces=0"));
}

TEST_F(ProfileKeys, KeepLeavesASettingAlone) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(R"(
groups:
  gpu: {nics: eth1, cnp: keep, trust: keep, dscp_map: keep, pfc: keep, ecn: keep, force_tos: keep,
        global_pause: keep, rdma: {priority: 5}}
)");
  ASSERT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(port.has(kWrongValues + "cm_tos=160 writes=1"));
}

TEST_F(ProfileKeys, AnExcludedPortIsNotWrittenTo) {
  const Nic wanted = plug_wrong_port("eth1", "mlx5_0");
  const Nic excluded = plug_wrong_port("eth2", "mlx5_1");
  write_profile("groups: {gpu: {nics: all, exclude: eth2, rdma: {priority: 5}}}");
  ASSERT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(wanted.has(kGpuValues));
  EXPECT_EQ(excluded.writes(), 0);
}

TEST_F(ProfileKeys, TcpEcnIsSetOnlyWhenAskedFor) {
  plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  start_and_settle();
  EXPECT_EQ(read_file(kTcpEcn), "2\n");

  write_profile("tcp_ecn: true\n" + gpu_profile());
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  EXPECT_TRUE(eventually([] { return read_file(kTcpEcn) == "1\n"; }));
  EXPECT_EQ(Report(qosd("--query --json").out).host_setting("tcp_ecn", "status"), "ok");
}

TEST_F(ProfileKeys, ObserveModeWritesNothing) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile("mode: observe\ntcp_ecn: true\n" + gpu_profile());
  start_and_settle();
  EXPECT_GT(port.reads(), 0);
  EXPECT_EQ(port.writes(), 0);
  EXPECT_EQ(read_file(kTcpEcn), "2\n");
}

}  // namespace
}  // namespace lab
