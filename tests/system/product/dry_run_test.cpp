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

}  // namespace
}  // namespace lab
