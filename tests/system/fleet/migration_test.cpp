// Taking over from Spiderpool's rdma-qos.sh, and a profile in several files.
#include "support/example_host.hpp"

namespace lab {
namespace {

using Migration = LabTest;

const std::string kInstalledScript = "/run/rdma_qos.sh";

void set_device_as_script_does(const std::string& device, int dscp) {
  write_rdma_cm(device, "default_roce_tos", std::to_string(dscp * 4));
  write_rdma_cm(device, "default_roce_mode", "RoCE v2");
  write_file("/sys/class/infiniband/" + device + "/tc/1/traffic_class", std::to_string(dscp * 4));
}

// The script's writes on a card with factory settings. dcb stands in for mlnx_qos, which turns DSCP
// trust on by listing all 64 DSCPs.
Nic port_set_by_script(const std::string& netdev, const std::string& device, int dscp,
                       int cnp_dscp) {
  Nic port = plug("mlx5 vendor=1 ecn_np=0 ecn_rp=0 netdev=" + netdev + " rdma=" + device);
  const std::string priority = std::to_string(dscp / 8);
  std::string table;
  for (int each = 0; each < 64; ++each) {
    table += " " + std::to_string(each) + ":" + std::to_string(each / 8);
  }
  must("dcb app add dev " + netdev + " dscp-prio" + table);
  must("dcb pfc set dev " + netdev + " prio-pfc all:off " + priority + ":on");
  const std::string ecn = "/sys/class/net/" + netdev + "/ecn/";
  write_file(ecn + "roce_np/enable/" + priority, "1");
  write_file(ecn + "roce_rp/enable/" + priority, "1");
  write_file(ecn + "roce_np/cnp_dscp", std::to_string(cnp_dscp));
  set_device_as_script_does(device, dscp);
  write_file(kTcpEcn, "1");
  EXPECT_TRUE(port.reaches("carrier=1"));
  port.control("clear");
  return port;
}

void install_imported(const Outcome& imported) {
  ASSERT_TRUE(exits(imported, 0));
  EXPECT_EQ(imported.err, "");
  write_profile(imported.out);
}

TEST_F(Migration, FromTheScriptWithTwoGroups) {
  const Nic gpu = port_set_by_script("eth1", "mlx5_0", 26, 49);
  const Nic storage = port_set_by_script("eno1", "mlx5_1", 16, 24);
  const Nic unlisted = plug_wrong_port("eth9", "mlx5_2");
  const Nic vf = plug_vf(gpu, "vendor=1 netdev=eth1v0 rdma=mlx5_3");
  write_file(kInstalledScript, R"(#!/bin/bash
GPU_NIC_LIST="eth1"
GPU_RDMA_PRIORITY="3"
GPU_CNP_PRIORITY="6"
GPU_RDMA_QOS="26"
GPU_CNP_QOS="49"
STORAGE_NIC_LIST="eno1"
STORAGE_RDMA_PRIORITY="2"
STORAGE_CNP_PRIORITY="3"
STORAGE_RDMA_QOS="16"
STORAGE_CNP_QOS="24"
RUN_ONCE=${RUN_ONCE:-false}
while true; do sleep 60; done
)");
  install_imported(qosd("--import " + kInstalledScript, {.as_nobody = true}));

  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(gpu.has(kDscpTrust + "bounces=0 writes=0 pfc=0x08 ecn_np=0x08 ecn_rp=0x08 "
                                   "cnp_dscp=49 cm_tos=104 cm_mode=2 traffic_class=104"));
  // The one setting that the script never wrote.
  EXPECT_TRUE(storage.has("writes=1 cnp_802p_prio=3"));
  EXPECT_TRUE(storage.has(kDscpTrust + "bounces=0 pfc=0x04 ecn_np=0x04 ecn_rp=0x04 cnp_dscp=24 "
                                       "cm_tos=64 cm_mode=2 traffic_class=64"));
  EXPECT_TRUE(unlisted.has("writes=0"));
  EXPECT_TRUE(vf.has("writes=0"));
}

TEST_F(Migration, FromTodaysScript) {
  const Nic port = port_set_by_script("eth1", "mlx5_0", 40, 50);
  const Nic vf = plug_vf(port, "vendor=1 netdev=eth1v0 rdma=mlx5_1");
  set_device_as_script_does("mlx5_1", 40);
  const long writes = total_writes();
  install_imported(qosd("--import", {.environment = {"GPU_RDMA_PRIORITY=5", "GPU_NIC_QOS=50"}}));

  EXPECT_TRUE(exits(qosd("--once"), 0));
  start_and_settle();
  EXPECT_EQ(total_writes(), writes);
  EXPECT_TRUE(port.has(kDscpTrust + "bounces=0 pfc=0x20 cnp_dscp=50 cm_tos=160 traffic_class=160"));

  // From here on the daemon does the script's job, for ports and VFs that come later too.
  const Nic later = plug_wrong_port("eth2", "mlx5_2");
  const Nic later_vf = plug_vf(port, "vendor=1 netdev=eth1v1 rdma=mlx5_3");
  EXPECT_TRUE(later.reaches(kDscpTrust + "pfc=0x20 cnp_dscp=50 cm_tos=160 traffic_class=160"));
  EXPECT_TRUE(later_vf.reaches("cm_tos=160 traffic_class=160"));
}

class DropInFiles : public LabTest {
 protected:
  void TearDown() override {
    remove_tree("/etc/rdma-qos.d");
    LabTest::TearDown();
  }
};

TEST_F(DropInFiles, AreSeenByAReloadAndABadOneFailsIt) {
  const Nic storage = plug_wrong_port("eno1", "mlx5_1");
  const Nic gpu = configured_port();
  must("mkdir -p /etc/rdma-qos.d");
  write_file("/etc/rdma-qos.d/storage.yaml",
             "groups: {storage: {nics: eno1, rdma: {priority: 2}, cnp: {priority: 3}}}");
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  EXPECT_TRUE(storage.reaches(kStorageValues));
  EXPECT_TRUE(eventually([&] { return contains(journal_.text(), "and 1 drop-in: 2 groups"); }));
  EXPECT_TRUE(contains(qosd("--check").out, "# with /etc/rdma-qos.d/storage.yaml\n"));

  write_file("/etc/rdma-qos.d/gpu.yaml", "groups: {gpu: {nics: eth1, rdma: {priority: 3}}}");
  EXPECT_NE(unit::systemctl("reload").status, 0);
  EXPECT_TRUE(eventually(
      [&] { return contains(journal_.text(), "is also defined in /etc/rdma-qos.yaml"); }));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(gpu.has(kGpuValues));
}

}  // namespace
}  // namespace lab
