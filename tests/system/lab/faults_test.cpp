// The lab's counters and faults, shown with writers other than the product.
#include <csignal>

#include <system_error>

#include "support/lab_test.hpp"

namespace lab {
namespace {

class LabFaults : public LabTest {
 protected:
  static Nic plug_port(const std::string& settings = "") {
    return plug("mlx5 vendor=1 netdev=eth1 rdma=mlx5_0 " + settings);
  }

  // dcb's exit status does not show a refusal, so the tests look at the firmware.
  static void set_pfc(int priority) {
    run("dcb pfc set dev eth1 prio-pfc all:off " + std::to_string(priority) + ":on");
  }
};

TEST_F(LabFaults, ChangedPfcDropsTheCarrierAndEqualPfcDoesNot) {
  const Nic nic = plug_port("bounce_ms=2000");
  ASSERT_TRUE(nic.has("carrier=1 writes=0 reads=0 last_write_ns=0"));
  set_pfc(3);
  EXPECT_TRUE(nic.has("pfc=0x08 carrier=0 writes=1 bounces=1 rx_pause=0"));
  EXPECT_GT(nic.value("last_write_ns"), 0);
  EXPECT_TRUE(nic.reaches("carrier=1"));
  set_pfc(3);
  EXPECT_TRUE(nic.has("carrier=1 writes=1 bounces=1"));
  set_pfc(4);
  EXPECT_EQ(nic.values_ever_written("pfc"), (std::set<long>{0x08, 0x10}));
}

TEST_F(LabFaults, RefusesAndIgnoresTheWritesAskedFor) {
  const Nic nic = plug_port();
  nic.control("refuse count=1 skip=1");
  set_pfc(1);
  set_pfc(2);
  EXPECT_TRUE(nic.has("pfc=0x02 faults=1 bounces=1"));
  nic.control("ignore");
  set_pfc(3);
  set_pfc(4);
  EXPECT_TRUE(nic.has("pfc=0x02 faults=3 bounces=3"));
  nic.control("heal");
  set_pfc(5);
  EXPECT_EQ(nic.values_ever_written("pfc"), (std::set<long>{0x02, 0x20}));
}

TEST_F(LabFaults, RefusedMapEntryDropsTrustBehindTheTable) {
  const Nic nic = plug_port();
  must("dcb app add dev eth1 dscp-prio 26:1");
  ASSERT_TRUE(nic.has("trust_dscp=1 dscp_map.26=1"));
  nic.control("refuse count=1 register=QPDPM");
  set_pfc(3);
  run("dcb app add dev eth1 dscp-prio 27:1");
  must("dcb app add dev eth1 dscp-prio 27:1");
  EXPECT_TRUE(nic.has("pfc=0x08 trust_dscp=0 dscp_map.27=1"));
}

TEST_F(LabFaults, SlowsAndRefusesReads) {
  const Nic nic = plug_port("command_ms=300");
  const std::string file = "/sys/class/net/eth1/ecn/roce_np/enable/3";
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(read_file(file), "1\n");
  EXPECT_GE(std::chrono::steady_clock::now() - start, 300ms);
  nic.control("refuse_reads");
  EXPECT_EQ(read_file(file), "");
}

TEST_F(LabFaults, SilentLossIsHiddenFromTheAppTable) {
  const Nic nic = plug_port("pfc=0x81");
  set_pfc(3);
  must("dcb app add dev eth1 dscp-prio 27:1");
  nic.control("flap");
  EXPECT_TRUE(nic.reaches("carrier=1 pfc=0x08 trust_dscp=1"));
  nic.control("flap lose ms=5000");
  EXPECT_TRUE(nic.has("carrier=0 pfc=0x81 trust_dscp=0 dscp_map.27=3"));
  EXPECT_TRUE(contains(must("dcb app show dev eth1"), "27:1"));
}

TEST_F(LabFaults, ReloadKeepsOrLosesTheFirmwareAndAlwaysLosesTheRdmaSettings) {
  const Nic nic = plug_port();
  set_pfc(3);
  write_rdma_cm("mlx5_0", "default_roce_tos", "106");
  write_rdma_cm("mlx5_0", "default_roce_mode", "IB/RoCE v1");
  write_file("/sys/class/infiniband/mlx5_0/tc/1/traffic_class", "106");
  ASSERT_TRUE(nic.has("cm_tos=106 cm_mode=1 traffic_class=106 writes=4"));
  const std::string ifindex = read_file("/sys/class/net/eth1/ifindex");
  nic.control("reload");
  EXPECT_TRUE(nic.has("pfc=0x08 cm_tos=0 cm_mode=2 traffic_class=-1 writes=4"));
  EXPECT_NE(read_file("/sys/class/net/eth1/ifindex"), ifindex);
  nic.control("reload lose");
  EXPECT_TRUE(nic.has("pfc=0"));
}

TEST_F(LabFaults, HoldsPartsBack) {
  const Nic nic = plug_port("hold=ecn hold=rdma hold=tc");
  EXPECT_FALSE(exists("/sys/class/net/eth1/ecn"));
  EXPECT_FALSE(exists("/sys/class/infiniband/mlx5_0"));
  nic.control("release rdma");
  EXPECT_TRUE(exists("/sys/class/infiniband/mlx5_0"));
  EXPECT_FALSE(exists("/sys/class/infiniband/mlx5_0/tc"));
  nic.control("release ecn tc");
  EXPECT_TRUE(exists("/sys/class/net/eth1/ecn"));
  EXPECT_TRUE(exists("/sys/class/infiniband/mlx5_0/tc"));
}

TEST_F(LabFaults, FirmwareDcbxOverridesUntilTheHostTakesOver) {
  const Nic nic = plug_port("firmware_dcbx=1 switch_pfc=0x01");
  set_pfc(3);
  EXPECT_TRUE(nic.reaches("carrier=1 bounces=1 pfc=0x01"));
  must("dcb dcbx set dev eth1 host ieee");
  set_pfc(3);
  EXPECT_TRUE(nic.reaches("carrier=1 bounces=2 pfc=0x08 firmware_dcbx=0"));
}

TEST_F(LabFaults, WritesAreStillCountedAfterRdmaCmIsReloaded) {
  const Nic nic = plug_port();
  must("modprobe -r rdma_ucm rdma_cm");
  EXPECT_EQ(nic.text("cm_tos"), "(absent)");
  must("modprobe rdma_cm");
  write_rdma_cm("mlx5_0", "default_roce_tos", "0");
  EXPECT_TRUE(nic.has("cm_tos=0 writes=1"));
}

TEST_F(LabFaults, ADaemonThatCrashedIsNoticedAlthoughItWasRestarted) {
  write_profile("");
  unit::start();
  const pid_t first = unit::main_pid();
  kill(first, SIGSEGV);
  ASSERT_TRUE(
      eventually([&] { return unit::active_state() == "active" && unit::main_pid() != first; }));
  must("systemctl restart rdma-qosd");
  EXPECT_EQ(stop_and_list_deaths().size(), 1U);
  signals_sent_.insert(SIGSEGV);
}

TEST_F(LabFaults, MisspeltCommandsAreErrors) {
  const Nic nic = plug_port();
  for (const char* command : {"refuse register=PFC", "refuse cuont=1", "set pcf=1", "hold ecm"}) {
    EXPECT_THROW(nic.control(command), std::system_error) << command;
  }
}

}  // namespace
}  // namespace lab
