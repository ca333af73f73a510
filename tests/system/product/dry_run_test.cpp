// --dry-run says what would change, and changes nothing.
#include "support/example_host.hpp"

namespace lab {
namespace {

using DryRun = LabTest;

TEST_F(DryRun, ListsTheChangesAndMarksTheDisruptiveOnes) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile("tcp_ecn: true\n" + gpu_profile());

  const Outcome dry_run = qosd("--once --dry-run");
  EXPECT_TRUE(exits(dry_run, 0));
  for (const char* part : {"eth1", "160", "interrupt"}) {
    EXPECT_TRUE(contains(dry_run.out, part));
  }
  EXPECT_EQ(port.writes(), 0);
  EXPECT_EQ(read_file(kTcpEcn), "2\n");
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});
}

TEST_F(DryRun, AHarmlessChangeIsNotMarked) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));
  port.control("set cnp_dscp=10");

  const Outcome dry_run = qosd("--once --dry-run");
  EXPECT_TRUE(contains(dry_run.out, "48"));
  EXPECT_FALSE(contains(dry_run.out, "interrupt"));
  EXPECT_TRUE(port.has("cnp_dscp=10"));
}

TEST_F(DryRun, OnePortIsTriedBeforeTheRest) {
  const Nic first = plug_wrong_port("eth1", "mlx5_0");
  const Nic second = plug_wrong_port("eth2", "mlx5_1");
  write_profile("tcp_ecn: true\ngroups: {gpu: {nics: [eth1, eth2], rdma: {priority: 5}}}");

  const Outcome dry_run = qosd("--dry-run eth1");
  EXPECT_TRUE(contains(dry_run.out, "eth1: would set pfc to 5"));
  EXPECT_FALSE(contains(dry_run.out, "eth2"));
  EXPECT_FALSE(contains(dry_run.out, "tcp_ecn"));
  for (const std::string mode : {"--dry-run", "--once"}) {
    const Outcome mistyped = qosd(mode + " eth1 eht2");
    EXPECT_TRUE(exits(mistyped, 1));
    EXPECT_TRUE(contains(mistyped.err, "eht2 matches no RoCE port, so nothing was changed"));
  }
  EXPECT_TRUE(exits(qosd("--once ,"), 64));
  EXPECT_EQ(first.writes(), 0);

  EXPECT_TRUE(exits(qosd("--once eth1"), 0));
  EXPECT_TRUE(first.has("pfc=0x20"));
  EXPECT_EQ(second.writes(), 0);
  EXPECT_EQ(read_file(kTcpEcn), "2\n");
}

}  // namespace
}  // namespace lab
