#include <sys/mount.h>

#include <algorithm>

#include "support/example_host.hpp"

namespace lab {
namespace {

using LateParts = LabTest;

std::string status_of(const std::string& setting) {
  return Report(qosd("--query --json").out).setting("eth1", setting, "status");
}

TEST_F(LateParts, TheDriversFilesArePendingAndLandInAnyOrder) {
  write_profile(gpu_profile("expect_nics: 0"));
  start_and_settle();
  std::vector<std::string> order{"ecn", "rdma", "tc"};
  for (int turn = 0; turn < 3; ++turn) {
    const Nic port = plug("mlx5 vendor=1 netdev=eth1 hold=ecn hold=rdma hold=tc" + kWrongValues);
    ASSERT_TRUE(port.reaches("pfc=0x20 trust_dscp=1"));
    for (const std::string& part : order) {
      ASSERT_TRUE(goes_quiet(turn == 0 ? 1300ms : 300ms));
      EXPECT_EQ(status_of(part == "ecn" ? "ecn_np" : "force_tos"), "pending") << part;
      port.control("release " + part);
    }
    EXPECT_TRUE(port.reaches(kGpuValues));
    port.control("unplug");
    std::rotate(order.begin(), order.begin() + 1, order.end());
  }
}

TEST_F(LateParts, OnTheInboxDriverCnpWaitsForTheRdmaDevice) {
  const Nic port = plug("mlx5 netdev=eth1 hold=rdma hold=cc_params" + kWrongValues);
  write_profile(gpu_profile());
  unit::start_without_waiting();
  ASSERT_TRUE(port.reaches("pfc=0x20"));
  EXPECT_EQ(status_of("cnp_dscp"), "pending");
  port.control("release cc_params rdma");
  EXPECT_TRUE(port.reaches(kInboxGpuValues));
}

TEST_F(LateParts, RdmaCmAndConfigfsComeLast) {
  must("modprobe -r rdma_ucm rdma_cm");
  checked(umount("/sys/kernel/config"), "unmounting configfs");
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  unit::start_without_waiting();
  ASSERT_TRUE(port.reaches("pfc=0x20 traffic_class=160"));
  EXPECT_TRUE(contains(qosd("--query").out, "modprobe rdma_cm"));
  must("modprobe rdma_cm");
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(contains(qosd("--query").out, "configfs is not mounted"));
  checked(mount("configfs", "/sys/kernel/config", "configfs", 0, nullptr), "mounting configfs");
  EXPECT_TRUE(port.reaches("cm_tos=160"));

  // The daemon must not keep the module busy, and has to notice that it lost the ToS.
  ASSERT_TRUE(goes_quiet());
  must("modprobe -r rdma_cm");
  must("modprobe rdma_cm");
  EXPECT_TRUE(port.reaches("cm_tos=160"));
}

TEST_F(LateParts, OnlineWaitsForTheTosAndTheStartDoesNot) {
  const Nic port = plug("mlx5 vendor=1 netdev=eth1 hold=rdma");
  give_address("eth1");
  write_profile(gpu_profile());
  unit::start();
  EXPECT_TRUE(port.has("pfc=0x20"));
  Process online("/usr/sbin/rdma-qosd --online");
  pause_for(2s);
  port.control("release rdma");
  EXPECT_TRUE(contains(online.wait().text(), "1 port in sync"));
  EXPECT_TRUE(port.has("cm_tos=160"));
}

TEST_F(LateParts, AReloadWhileTheUnitIsStillStartingIsNotLost) {
  const Nic port = plug("mlx5 vendor=1 netdev=eth1");
  port.control("set command_ms=200");
  write_profile(gpu_profile());
  unit::start_without_waiting();
  ASSERT_TRUE(eventually([&] { return port.reads() > 0; }));
  write_profile(gpu_profile("pfc: [3, 5]"));
  ASSERT_TRUE(exits(unit::systemctl("reload-or-restart --no-block"), 0));
  ASSERT_EQ(unit::active_state(), "activating");
  port.control("heal");
  EXPECT_TRUE(port.reaches("pfc=0x28"));
}

TEST_F(LateParts, WaitEndsWhenTheQueryWouldPassOrTimeIsUp) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  const Outcome timed_out = qosd("--wait 1");
  EXPECT_TRUE(exits(timed_out, 1));
  EXPECT_TRUE(contains(timed_out.out, "drift"));
  EXPECT_EQ(port.writes(), 0);
  Process waiting("/usr/sbin/rdma-qosd --wait 600");
  unit::start();
  EXPECT_TRUE(exits(waiting.wait(), 0));
}

TEST_F(LateParts, TheWaitUnitHoldsBackWhatIsOrderedAfterIt) {
  // With this the daemon is ready at once, so only the wait unit can be what delays.
  write_profile("mode: observe\n" + gpu_profile());
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  must(
      "systemd-run --no-block --collect -p Requires=rdma-qosd-wait.service -p "
      "After=rdma-qosd-wait.service touch /run/storage-mounted");
  ASSERT_TRUE(
      eventually([] { return run("systemctl is-active rdma-qosd-wait").out == "activating\n"; }));
  pause_for(2s);
  EXPECT_FALSE(exists("/run/storage-mounted"));
  write_profile(gpu_profile());
  unit::systemctl("reload");
  EXPECT_TRUE(eventually([] { return exists("/run/storage-mounted"); }));
  EXPECT_TRUE(port.has(kGpuValues));
  must("systemctl stop rdma-qosd-wait");
}

}  // namespace
}  // namespace lab
