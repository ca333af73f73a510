// The main job: the unit makes the ports of each group lossless.
#include <sys/stat.h>

#include "support/example_host.hpp"

namespace lab {
namespace {

using Apply = LabTest;

TEST_F(Apply, EnablingTheUnitConfiguresBothGroupsWithOneBounceEach) {
  const ExampleHost host;
  write_rdma_cm("mlx5_0", "default_roce_mode", "IB/RoCE v1");
  write_profile(kExampleProfile);

  ASSERT_TRUE(exits(unit::systemctl("enable --now"), 0));
  EXPECT_TRUE(host.is_configured()) << "the unit was ready before the ports";
  ASSERT_TRUE(goes_quiet());

  EXPECT_TRUE(host.is_configured());
  EXPECT_EQ(read_file("/sys/class/infiniband/mlx5_0/tc/1/traffic_class"), "Global tclass=160\n");
  for (const Nic& port : {host.eth1, host.eth2, host.eno1, host.eno2}) {
    EXPECT_TRUE(port.has("bounces=1 up=1 carrier=1"));
  }
  EXPECT_EQ(host.eno1.values_ever_written("pfc"), std::set<long>{0x04});
  EXPECT_TRUE(host.spare.has("writes=0 bounces=0"));
  EXPECT_NE(unit::status_text(), "");
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});
}

TEST_F(Apply, OnceDoesTheSameAndSaysWhetherItChangedAnything) {
  const ExampleHost host;
  write_profile(kExampleProfile);

  const Outcome first = qosd("--once --json");
  ASSERT_TRUE(exits(first, 0));
  EXPECT_TRUE(host.is_configured());
  EXPECT_EQ(Report(first.out).top("changed"), "true");
  EXPECT_EQ(Report(first.out).top("in_sync"), "true");
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});

  const long writes = total_writes();
  const Outcome second = qosd("--once --json");
  ASSERT_TRUE(exits(second, 0));
  EXPECT_EQ(Report(second.out).top("changed"), "false");
  EXPECT_EQ(total_writes(), writes);
}

TEST_F(Apply, OnceNeedsRoot) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  EXPECT_TRUE(exits(qosd("--once", {.as_nobody = true}), 77));
  EXPECT_EQ(port.writes(), 0);
}

TEST_F(Apply, APortThatIsDownIsConfiguredAndStaysDown) {
  const Nic port = plug("mlx5 vendor=1 netdev=eth1 up=0" + kWrongValues);
  write_profile(gpu_profile());
  start_and_settle();
  EXPECT_TRUE(port.has(kGpuValues + " up=0"));
  EXPECT_EQ(port.values_ever_written("carrier"), std::set<long>{});
}

TEST_F(Apply, ReloadAppliesANewProfile) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  start_and_settle();
  const pid_t daemon = unit::main_pid();

  write_profile(kNoPeriodicCheck + "groups: {gpu: {nics: eth1, rdma: {priority: 3}}}");
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  EXPECT_TRUE(port.reaches("pfc=0x08 cm_tos=96 traffic_class=96"));
  EXPECT_EQ(unit::main_pid(), daemon);
}

TEST_F(Apply, AnotherProgramsConfigfsDirectoryIsLeftInPlace) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  checked(mkdir((kRdmaCm + "mlx5_0").c_str(), 0755), "mkdir");
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));
  EXPECT_EQ(read_file(kRdmaCm + "mlx5_0/ports/1/default_roce_tos"), "160\n");
}

}  // namespace
}  // namespace lab
