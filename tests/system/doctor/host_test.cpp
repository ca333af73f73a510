#include <sys/mount.h>

#include "support/examined_host.hpp"

namespace lab {
namespace {

using DoctorHost = ExaminedHost;

TEST_F(DoctorHost, AHealthyHostGetsNoWarningWhateverItsOtherNicsAre) {
  plug("mlx4 netdev=old1 netdev2=old2 firmware_version=2.42");
  plug("mlx5 netdev=eth9 firmware_dcbx=1 cable=0" + kWrongValues);
  plug_vf(eth1_, "netdev=v1");
  start_and_settle();
  const Examined doctor;
  EXPECT_TRUE(doctor.is_healthy());
  for (const char* check : {"setting", "nic", "daemon", "mtu", "roce_v2_gid", "adapter_generation",
                            "versions", "mixed_adapters", "application_class", "gpu_direct"}) {
    EXPECT_TRUE(doctor.passes(check));
  }
  EXPECT_EQ(doctor.device("eth1", "model"), "ConnectX-6 Dx");
  EXPECT_EQ(doctor.device("eth1", "rdma_mtu"), "4096");
  EXPECT_EQ(doctor.device("eth9", "model"), "(absent)");
  EXPECT_TRUE(contains(qosd("--doctor").out, "Found no error and no warning"));
}

TEST_F(DoctorHost, WhatQueryFindsWrongIsAnErrorAndNothingIsWritten) {
  for (const Nic& port : {eth1_, eth2_}) {
    port.control("set pfc=0x08");
    port.control("clear");
  }
  write_profile(
      "tcp_ecn: true\n"
      "groups: {gpu: {nics: [eth1, eth2, eth7], mtu: 4200, rdma: {priority: 5}}, none: {nics: "
      "'x*', rdma: {priority: 5}}}");
  const std::string addresses = must("ip -brief address");
  const std::string sysctls = must("grep -r . /proc/sys/net/ipv4/conf/eth1 " + kTcpEcn);
  const Examined doctor;
  EXPECT_TRUE(exits(doctor.outcome, 1));
  EXPECT_EQ(Report(doctor.outcome.out).top("healthy"), "false");
  EXPECT_TRUE(doctor.finds("error setting eth2:", "pfc is 3, should be 5"));
  EXPECT_TRUE(doctor.finds("error setting host:", "tcp_ecn"));
  EXPECT_TRUE(doctor.finds("error nic eth7:", "missing"));
  EXPECT_TRUE(doctor.finds("error group none:"));
  EXPECT_TRUE(doctor.finds("warning daemon host:"));

  const std::string text = qosd("--doctor").out;
  EXPECT_TRUE(contains(text, "error: eth1, eth2, host [setting]\n  seen: eth1, eth2: pfc is 3"));
  for (const std::string& line : split(text, '\n')) {
    EXPECT_LE(line.size(), 100U) << line;
  }

  EXPECT_EQ(total_writes(), 0);
  EXPECT_EQ(read_file("/sys/class/net/eth1/mtu"), "9000\n");
  EXPECT_EQ(must("ip -brief address"), addresses);
  EXPECT_EQ(must("grep -r . /proc/sys/net/ipv4/conf/eth1 " + kTcpEcn), sysctls);
  EXPECT_TRUE(list_directory(kRdmaCm).empty());
}

TEST_F(DoctorHost, WithoutAProfileEveryPortIsExamined) {
  must("ip -4 address flush dev eth2");
  plug("mlx5 netdev=spare cable=0");
  eth1_.control("clear");
  const auto examines_all = [](int status) {
    const Examined doctor;
    EXPECT_TRUE(exits(doctor.outcome, status));
    EXPECT_EQ(doctor.device("eth1", "model"), "ConnectX-6 Dx");
    EXPECT_TRUE(doctor.finds("error profile host:", "rdma-qosd --list"));
    EXPECT_TRUE(doctor.finds("warning ipv4_address eth2:"));
    EXPECT_TRUE(doctor.finds("warning link spare:"));
    EXPECT_TRUE(doctor.passes("mtu_mismatch"));
  };
  write_profile("groups: {}");
  examines_all(1);
  remove_tree("/etc/rdma-qos.yaml");
  examines_all(78);
  EXPECT_EQ(eth1_.writes(), 0);
}

TEST_F(DoctorHost, WhatCannotBeReadIsNotCalledFine) {
  const Examined doctor({.as_nobody = true});
  EXPECT_TRUE(exits(doctor.outcome, 2));
  EXPECT_EQ(Report(doctor.outcome.out).top("healthy"), "false");
  EXPECT_TRUE(doctor.finds("unknown setting eth1:", "run as root"));
  EXPECT_TRUE(contains(qosd("--doctor", {.as_nobody = true}).out, "could not be made"));
}

TEST_F(DoctorHost, AVfWhosePortWouldDropItsTrafficIsWarnedOf) {
  plug_vf(eth1_, "netdev=v1");
  write_profile(
      "groups: {gpu: {nics: [eth1, eth2], rdma: {priority: 5}}, vm: {nics: v1, rdma: {priority: "
      "2}}}");
  EXPECT_TRUE(Examined().finds("warning profile v1:"));
}

TEST_F(DoctorHost, RdmaCmAndConfigfsAreNamed) {
  checked(umount("/sys/kernel/config"), "unmounting configfs");
  EXPECT_TRUE(Examined().finds("error configfs host:", "mount -t configfs"));
  must("modprobe -r rdma_ucm rdma_cm");
  const Examined doctor;
  EXPECT_TRUE(doctor.finds("error rdma_cm host:", "modprobe rdma_cm"));
  EXPECT_TRUE(doctor.passes("configfs"));
}

TEST_F(DoctorHost, OtherOwnersOfDcbAreNamedBeforeAnyFight) {
  plug("mlx5 vendor=1 netdev=eth3 firmware_dcbx=1");
  write_profile("groups: {gpu: {nics: [eth1, eth3], rdma: {priority: 5}}}");
  must("systemd-run --collect --unit=rdma-qos.service sleep 600");
  const Examined doctor;
  must("systemctl stop rdma-qos.service");
  EXPECT_TRUE(doctor.finds("warning dcb_owner eth3:", "firmware DCBX"));
  EXPECT_FALSE(doctor.finds("warning dcb_owner eth1:"));
  EXPECT_TRUE(doctor.finds("warning dcb_owner host:", "rdma-qos.service"));
}

TEST_F(DoctorHost, GlobalPauseBesidePfcIsAWarningAlsoWhenKept) {
  configure("global_pause: keep");
  eth1_.control("set rx_pause=1 tx_pause=1");
  const Examined doctor;
  EXPECT_TRUE(exits(doctor.outcome, 0));
  EXPECT_TRUE(doctor.finds("warning global_pause eth1:", "global_pause: off"));
  EXPECT_FALSE(doctor.finds("warning global_pause eth2:"));
  eth1_.control("set pfc=0");
  EXPECT_TRUE(Examined().passes("global_pause"));
}

}  // namespace
}  // namespace lab
