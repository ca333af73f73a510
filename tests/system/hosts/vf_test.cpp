#include "support/example_host.hpp"

namespace lab {
namespace {

using Vfs = LabTest;

const std::string kGpuVf = "cm_tos=160 cm_mode=2 traffic_class=160";

TEST_F(Vfs, InheritFromTheirOwnPfAndGetNoDcb) {
  const ExampleHost host;
  const Nic gpu = plug_vf(host.eth1, "netdev=v1 rdma=mlx5_11");
  const Nic storage = plug_vf(host.eno1, "netdev=v2 rdma=mlx5_12");
  const Nic unmanaged = plug_vf(host.spare, "netdev=v3 rdma=mlx5_13");
  write_rdma_cm("mlx5_11", "default_roce_mode", "IB/RoCE v1");
  gpu.control("clear");
  write_profile(kExampleProfile);
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(gpu.has(kGpuVf + " writes=3"));
  EXPECT_TRUE(storage.has("cm_tos=64 traffic_class=64 writes=2"));
  EXPECT_TRUE(unmanaged.has("cm_tos=0 writes=0"));
}

TEST_F(Vfs, OneCreatedLaterIsConfiguredWithoutDisturbingTheRest) {
  const Nic pf = plug_wrong_port("eth1", "mlx5_0");
  const Nic first = plug_vf(pf, "netdev=v1 rdma=mlx5_11");
  write_profile(gpu_profile());
  start_and_settle();
  const long reads = pf.reads() + first.reads();
  EXPECT_TRUE(plug_vf(pf, "netdev=v2 rdma=mlx5_12").reaches(kGpuVf));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(pf.reads() + first.reads(), reads);
}

TEST_F(Vfs, AreLeftAloneWithKeep) {
  const Nic vf = plug_vf(plug_wrong_port("eth1", "mlx5_0"), "netdev=v1");
  write_profile(gpu_profile("vfs: keep"));
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_EQ(vf.writes(), 0);
}

TEST_F(Vfs, OneNamedExactlyLeavesItsPfsGroupWithAWarning) {
  const Nic vf = plug_vf(plug_wrong_port("eth1", "mlx5_0"), "netdev=v1");
  write_profile(gpu_profile() + "  other: {nics: v1, rdma: {priority: 2}}\n");
  const Outcome outcome = qosd("--once");
  EXPECT_TRUE(exits(outcome, 0));
  EXPECT_TRUE(contains(outcome.out, "DSCP 16 is not lossless"));
  EXPECT_TRUE(vf.has("cm_tos=64 traffic_class=64"));
}

TEST_F(Vfs, OneWhoseInterfaceIsInAPodStillFollowsItsPf) {
  const Nic vf = plug_vf(plug_wrong_port("eth1", "mlx5_0"), "netdev=v1 rdma=mlx5_11");
  must("ip netns add pod");
  must("ip link set v1 netns pod");
  write_profile(gpu_profile());
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(vf.has(kGpuVf));
}

TEST_F(Vfs, OneWhoseRdmaDeviceMovesGetsItsTosBackEachTime) {
  must("rdma system set netns exclusive");
  const Nic vf = plug_vf(plug_wrong_port("eth1", "mlx5_0"), "netdev=v1 rdma=mlx5_11");
  write_profile(gpu_profile());
  start_and_settle();
  // More moves than a rival would be allowed.
  for (int pod = 0; pod < 4; ++pod) {
    must("ip netns add pod");
    must("rdma dev set mlx5_11 netns pod");
    ASSERT_TRUE(vf.reaches("cm_tos=160"));
    if (pod == 0) {
      must("ip link set v1 netns pod");
      must("ip netns exec pod rdma dev set mlx5_11 name in_pod");
      const Outcome outcome = qosd("--query --json");
      EXPECT_TRUE(exits(outcome, 0));
      EXPECT_EQ(Report(outcome.out).setting("in_pod", "cma_roce_tos", "actual"), "160");
      EXPECT_EQ(Report(outcome.out).setting("in_pod", "force_tos", "status"), "unreadable");
      must("ip netns exec pod rdma dev set in_pod name mlx5_11");
    }
    must("ip netns delete pod");
    ASSERT_TRUE(eventually([] { return exists("/sys/class/infiniband/mlx5_11"); }));
    ASSERT_TRUE(vf.reaches(kGpuVf));
  }
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(vf.has(kGpuVf));
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});
}

TEST_F(Vfs, InAVirtualMachineThePortIsTheHypervisors) {
  const Nic vf = plug("mlx5_vf vendor=1 netdev=eth1");
  write_profile("groups: {gpu: {nics: all, cnp: {priority: 6}, rdma: {priority: 5}}}");
  const Outcome outcome = qosd("--once --json");
  EXPECT_TRUE(exits(outcome, 0));
  EXPECT_TRUE(vf.has(kGpuVf));
  EXPECT_TRUE(contains(Report(outcome.out).setting("eth1", "pfc", "reason"), "hypervisor"));
}

TEST_F(Vfs, TheQuerySumsThemUpAndListsTheWrongOne) {
  const Nic pf = plug_wrong_port("eth1", "mlx5_0");
  for (const char* vf : {"netdev=good1", "netdev=good2", "netdev=bad rdma=mlx5_13"}) {
    plug_vf(pf, vf);
  }
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));
  write_rdma_cm("mlx5_13", "default_roce_tos", "4");
  const Outcome outcome = qosd("--query");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_TRUE(contains(outcome.out, "\n  2 VFs "));
  EXPECT_TRUE(contains(outcome.out, "\n  bad "));
  EXPECT_FALSE(contains(outcome.out, "good"));
}

}  // namespace
}  // namespace lab
