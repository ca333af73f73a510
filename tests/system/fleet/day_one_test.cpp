#include "support/example_host.hpp"

namespace lab {
namespace {

using DayOne = LabTest;

TEST_F(DayOne, TheListNeedsNoRootAndEndsWithAProfileThatApplies) {
  EXPECT_TRUE(contains(qosd("--list").out, "no RoCE port"));
  const Nic eth1 = plug("mlx5 netdev=eth1 rdma=mlx5_0");
  plug("mlx5 netdev=eth2 cable=0");
  plug_vf(eth1, "netdev=vf0");
  must("ip address add 192.0.2.1/24 dev eth1");
  must("ip address add 2001:db8::1/64 dev eth1");
  const Outcome list = qosd("--list", {.as_nobody = true});
  ASSERT_TRUE(exits(list, 0));
  for (const std::string& part : std::vector<std::string>{
           eth1.address(), "mlx5_0", "ConnectX-6 Dx", "mlx5_core", "(model)", "100Gbit",
           "192.0.2.1 2001:db8::1\n", "no carrier", "nics: [eth1]"}) {
    EXPECT_TRUE(contains(list.out, part));
  }
  EXPECT_TRUE(contains(qosd("--list --switch --timeout 1s").out, "no LLDP frame in 1 s"));

  write_profile(list.out.substr(list.out.find("\n# ")));
  EXPECT_TRUE(contains(qosd("--fabric", {.as_nobody = true}).out, "lossless under Cumulus"));
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(eth1.has("pfc=0x08 cm_tos=104"));
}

TEST_F(DayOne, TheStartingProfileSparesTheDefaultRouteAndKeepsATunedClass) {
  plug("mlx5 vendor=1 netdev=front0");
  const Nic rail = plug("mlx5 vendor=1 netdev=rail1");
  must("ip link add link front0 name front0.7 up type vlan id 7");
  must("ip address add 192.0.2.5/24 dev front0.7");
  must("ip address add 10.1.0.5/24 dev rail1");
  must("ip route add default via 10.1.0.1 metric 200");
  must("ip route add default via 192.0.2.1 metric 100");
  write_profile("groups: {g: {nics: rail1, rdma: {priority: 4, tos: 106}}}");
  ASSERT_TRUE(exits(qosd("--once"), 0));
  rail.control("clear");
  const std::string list = qosd("--list").out;
  for (const char* part : {"# front0 is left out: it has the default route", "nics: [rail1]",
                           "expect_nics: 1", "rdma: {priority: 4, tos: 106}"}) {
    EXPECT_TRUE(contains(list, part));
  }
  write_profile(list.substr(list.find("\n# ")));
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_EQ(rail.writes(), 0);
  EXPECT_TRUE(contains(qosd("--list", {.as_nobody = true}).out, "rdma: {priority: 4, "));
}

TEST_F(DayOne, LikePortsShareADryRunAndAGroupCanBeNamed) {
  for (int number = 0; number < 8; ++number) {
    plug("mlx5 vendor=1 netdev=eth" + std::to_string(number));
  }
  write_profile(
      "groups: {gpu: {nics: 'eth*', rdma: {priority: 5}}, storage: {nics: [eth7, eth9], rdma: "
      "{priority: 5}}}");
  const std::string dry_run = qosd("--dry-run").out;
  EXPECT_TRUE(dry_run.starts_with("eth0, eth1, eth2, eth3, eth4, eth5, eth6, eth7:\n  would "));
  EXPECT_LT(split(dry_run, '\n').size(), 15U) << dry_run;

  const Report storage(qosd("--query storage --json").out);
  EXPECT_EQ(storage.nic("eth7", "status"), "drift");
  EXPECT_EQ(storage.nic("eth9", "status"), "missing");
  EXPECT_EQ(storage.nic("eth1", "status"), "(absent)");

  for (const auto& [group, status] : {std::pair{"gpu", 0}, {"typo", 1}}) {
    write_file("/run/job.sh", std::string("eval \"$(rdma-qosd --env ") + group + ")\"");
    EXPECT_TRUE(exits(run("sh /run/job.sh"), status));
  }
}

}  // namespace
}  // namespace lab
