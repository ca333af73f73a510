#include "support/example_host.hpp"

namespace lab {
namespace {

using ProfileInForce = LabTest;

const std::string kTypo = "groups: {gpu: {nics: eth1, pcf: 3, rdma: {priority: 5}}}";

TEST_F(ProfileInForce, TheUnitStartsOnTheLastGoodProfile) {
  const Nic port = configured_port();
  write_profile("");
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  journal_.catch_up();
  EXPECT_EQ(journal_
                .entries({{"MESSAGE_ID", "2e7a90c4d58b4b17a6f3c1e8b94d0752"},
                          {"INTERFACE", "eth1"},
                          {"PRIORITY", "4"}})
                .size(),
            1U);
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));

  // As at a reboot.
  unit::systemctl("stop");
  remove_tree("/run/rdma-qosd");
  port.control("reload lose");
  write_profile(kTypo);
  for (const char* arguments : {"", "--once", "--check"}) {
    EXPECT_TRUE(exits(qosd(arguments), 78));
  }
  unit::start();
  EXPECT_TRUE(port.reaches(kGpuValues));
  EXPECT_TRUE(contains(unit::status_text(), "rejected"));
  journal_.catch_up();
  EXPECT_TRUE(contains(journal_.entries({{"PRIORITY", "3"}}).back()["MESSAGE"], kLastGoodProfile));
}

TEST_F(ProfileInForce, ACopyOnAReadOnlyDiskMayBeStaleAndIsNotUsed) {
  const Nic port = configured_port();
  unit::systemctl("stop");
  must("mount --bind -o ro /var/lib/rdma-qosd /var/lib/rdma-qosd");
  write_profile("groups: {gpu: {nics: eth1, rdma: {priority: 3}}}");
  unit::start();
  EXPECT_TRUE(port.reaches("pfc=0x08 cm_tos=96"));

  write_profile(kTypo);
  EXPECT_TRUE(exits(unit::systemctl("restart"), 0));
  EXPECT_TRUE(goes_quiet());
  EXPECT_TRUE(port.has("pfc=0x08 cm_tos=96"));

  // As at a reboot.
  unit::systemctl("stop");
  remove_tree("/run/rdma-qosd");
  EXPECT_NE(unit::systemctl("start").status, 0);
  EXPECT_TRUE(port.has("pfc=0x08 cm_tos=96"));
  must("umount /var/lib/rdma-qosd");
}

TEST_F(ProfileInForce, QueryAndWatchSayWhenTheDaemonHoldsOtherValues) {
  configured_port();
  const auto meta = [](const std::string& mode, const RunOptions& options = {}) {
    return Report(qosd(mode + " --json", options).out).top("meta");
  };
  write_profile("# The same values.\n" + gpu_profile("pfc: [5]"));
  EXPECT_TRUE(contains(meta("--query"), R"("profile_in_force":true)"));
  EXPECT_TRUE(contains(meta("--check", {.as_nobody = true}), R"("profile_in_force":true)"));

  write_profile(gpu_profile("ecn: all"));
  for (const char* mode : {"--query", "--watch --count 1", "--doctor", "--env", "--dry-run"}) {
    EXPECT_TRUE(contains(meta(mode), R"("profile_in_force":false)")) << mode;
  }
  EXPECT_TRUE(contains(qosd("--query").out, "The daemon holds other values"));
  EXPECT_TRUE(contains(qosd("--watch --count 1").err, "The daemon holds other values"));

  write_profile(kTypo);
  for (const char* mode : {"--query", "--watch --count 1"}) {
    const Outcome outcome = qosd(mode);
    EXPECT_TRUE(exits(outcome, 78));
    EXPECT_TRUE(contains(outcome.err, "pcf"));
    EXPECT_TRUE(contains(outcome.out, "eth1"));
  }
  unit::systemctl("stop");
  EXPECT_TRUE(contains(meta("--check"), R"("profile_in_force":null)"));
}

TEST_F(ProfileInForce, AReloadReturnsWhenEveryPortHasChanged) {
  const std::vector ports{plug_wrong_port("eth1", "mlx5_0"), plug_wrong_port("eth2", "mlx5_1"),
                          plug_wrong_port("eth3", "mlx5_2")};
  write_profile("groups: {gpu: {nics: 'eth*', rdma: {priority: 5}}}");
  unit::start();
  pause_for(10s);
  for (const Nic& port : ports) {
    port.control("set command_ms=20");
  }
  write_profile("groups: {gpu: {nics: 'eth*', rdma: {priority: 3}}}");
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  for (const Nic& port : ports) {
    EXPECT_TRUE(port.has("pfc=0x08 cm_tos=96"));
  }
}

}  // namespace
}  // namespace lab
