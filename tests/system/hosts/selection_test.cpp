#include "support/example_host.hpp"

namespace lab {
namespace {

using Selection = LabTest;

TEST_F(Selection, EveryKindOfItemAndTheirPrecedence) {
  const ExampleHost host;
  must("ip link property add dev eth2 altname a-rather-long-name-for-a-rail");
  write_profile(
      "groups:\n  all: {nics: all, rdma: {priority: 1}}\n  glob: {nics: 'eth*', rdma: {priority: "
      "2}}\n"
      "  exact: {nics: [a-rather-long-name-for-a-rail, mlx5_2, " +
      host.spare.address() + "], rdma: {priority: 3}}");
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(host.eno2.has("pfc=0x02"));
  EXPECT_TRUE(host.eth1.has("pfc=0x04"));
  for (const Nic& port : {host.eth2, host.eno1, host.spare}) {
    EXPECT_TRUE(port.has("pfc=0x08"));
  }
}

TEST_F(Selection, ATieLeavesThePortUntouched) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(
      "groups: {a: {nics: 'eth*', rdma: {priority: 5}}, b: {nics: 'driver:mlx5_core', rdma: "
      "{priority: 5}}}");
  const Outcome outcome = qosd("--once --json");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_EQ(Report(outcome.out).nic("eth1", "status"), "failed");
  EXPECT_EQ(port.writes(), 0);
}

TEST_F(Selection, TooFewPortsAndAMistypedName) {
  plug_wrong_port("ens1f0", "mlx5_0");
  write_profile("groups: {a: {nics: all, expect_nics: 2, rdma: {priority: 5}}}");
  const Outcome few = qosd("--once");
  EXPECT_TRUE(exits(few, 1));
  EXPECT_TRUE(contains(few.out, "1 of the 2 ports"));
  write_profile("groups: {a: {nics: esn1f0, rdma: {priority: 5}}}");
  EXPECT_TRUE(contains(qosd("--query").out, "did you mean ens1f0?"));
}

TEST_F(Selection, TenPortsArriveInAnyOrder) {
  write_profile(kNoPeriodicCheck +
                "groups: {gpu: {nics: p0 p1 p2 p3 p4 p5 p6 p7 p8 p9, rdma: {priority: 5}}}");
  unit::start_without_waiting();
  for (const char* card : {"p4", "p8 cable=0", "p0", "p7", "p2", "p5", "p1", "p6", "p3"}) {
    plug(std::string("mlx5 vendor=1 netdev=") + card + kWrongValues);
  }
  for (const Nic& port : plugged_nics()) {
    EXPECT_TRUE(port.reaches(kGpuValues));
  }
  EXPECT_TRUE(
      eventually([] { return contains(unit::status_text(), "9 ports in sync, 1 missing"); }));
  EXPECT_TRUE(plug_wrong_port("p9", "last").reaches(kGpuValues));
}

TEST_F(Selection, RepresentorsAndInfiniBandAreSkipped) {
  const Nic uplink = plug("mlx5_switchdev netdev=rail1 netdev2=eth1");
  const Nic infiniband = plug("mlx5_infiniband netdev=ib0");
  for (const char* nics : {"all", "[rail1, eth1, ib0]"}) {
    write_profile(std::string("groups: {gpu: {expect_nics: 1, nics: ") + nics +
                  ", rdma: {priority: 5}}}");
    EXPECT_TRUE(exits(qosd("--once"), 0));
  }
  EXPECT_TRUE(uplink.has("pfc=0x20"));
  EXPECT_EQ(infiniband.writes(), 0);
}

TEST_F(Selection, TwoPortsOfOneFunctionAreToldApart) {
  const Nic card = plug("mlx4 netdev=eth1 netdev2=eth2");
  write_profile(
      "groups: {a: {nics: eth1, rdma: {priority: 5}}, b: {nics: eth2, rdma: {priority: 2}}}");
  qosd("--once");
  EXPECT_TRUE(card.has("cm_tos=160 port2_cm_tos=64"));
}

TEST_F(Selection, WhenDownHoldsBackABounceExceptOnANewDevice) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile("disruptive_changes: when_down"));
  start_and_settle();
  ASSERT_TRUE(port.has(kGpuValues + " bounces=1"));

  write_profile(gpu_profile("disruptive_changes: when_down, pfc: [3, 5], roce_mode: v1"));
  unit::systemctl("restart --no-block");
  ASSERT_TRUE(port.reaches("cm_mode=1"));
  EXPECT_EQ(Report(qosd("--once --json").out).setting("eth1", "pfc", "status"), "pending");
  EXPECT_TRUE(port.has("pfc=0x20 bounces=1"));

  must("ip link set eth1 down");
  EXPECT_TRUE(port.reaches("pfc=0x28"));
  port.control("reload lose");
  EXPECT_TRUE(port.reaches("pfc=0x28 trust_dscp=1"));
}

}  // namespace
}  // namespace lab
