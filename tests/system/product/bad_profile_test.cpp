// A bad profile changes nothing.
#include "support/example_host.hpp"

namespace lab {
namespace {

using BadProfile = LabTest;

// The first group is valid, and must not be applied either.
const std::string kBadProfile = R"(tcp_ecn: true
groups:
  gpu: {nics: [eth1], rdma: {priority: 3}}
  storage: {nics: [eno1], rdma: {priority: 9}}
)";

TEST_F(BadProfile, WritesNothingAtAll) {
  plug_wrong_port("eth1", "mlx5_0");
  plug_wrong_port("eno1", "mlx5_1");
  write_profile(kBadProfile);

  const Outcome once = qosd("--once");
  EXPECT_TRUE(exits(once, 78));
  EXPECT_TRUE(contains(once.err, "/etc/rdma-qos.yaml:4:"));
  EXPECT_NE(unit::systemctl("start").status, 0);
  EXPECT_EQ(unit::active_state(), "failed") << "restarting cannot help";
  EXPECT_TRUE(eventually([&] { return contains(journal_.text(), "/etc/rdma-qos.yaml:4:"); }));
  EXPECT_EQ(total_writes(), 0);
  EXPECT_EQ(read_file(kTcpEcn), "2\n");
}

TEST_F(BadProfile, AnAbsentFileIsOne) {
  EXPECT_TRUE(exits(qosd("--once"), 78));
  EXPECT_TRUE(exits(qosd("--query"), 78));
}

TEST_F(BadProfile, OneWithNoGroupPassesNoVerification) {
  plug_wrong_port("eth1", "mlx5_0");
  write_profile("");
  for (const char* mode : {"--query", "--query --quiet", "--wait 1h", "--wait 1h --json"}) {
    const Outcome outcome = qosd(mode);
    EXPECT_TRUE(exits(outcome, 1)) << mode;
    EXPECT_TRUE(contains(outcome.err, "the profile has no group")) << mode;
  }
  EXPECT_EQ(Report(qosd("--query --json").out).top("in_sync"), "false");
  EXPECT_TRUE(contains(qosd("--query eth1").out, "eth1"));
  EXPECT_FALSE(exits(run("systemctl start rdma-qosd-wait"), 0));
}

TEST_F(BadProfile, FailsTheReloadAndLeavesTheLastGoodOneInForce) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  start_and_settle();
  const pid_t daemon = unit::main_pid();
  const long writes = port.writes();

  write_profile(kBadProfile);
  EXPECT_NE(unit::systemctl("reload").status, 0);
  // The unit may check the file before it signals; a bare signal reaches the daemon's own check.
  ASSERT_TRUE(exits(unit::systemctl("kill --signal=HUP"), 0));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(port.writes(), writes);

  port.control("reload lose");
  EXPECT_TRUE(port.reaches(kGpuValues));
  EXPECT_EQ(unit::main_pid(), daemon);
  EXPECT_EQ(unit::active_state(), "active");
}

}  // namespace
}  // namespace lab
