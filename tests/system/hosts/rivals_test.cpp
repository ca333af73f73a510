#include "support/example_host.hpp"

namespace lab {
namespace {

using Rivals = LabTest;

std::string pfc_field(const std::string& field) {
  return Report(qosd("--query --json").out).setting("eth1", "pfc", field);
}

testing::AssertionResult pfc_becomes(const std::string& status) {
  return eventually([&] { return pfc_field("status") == status; });
}

TEST_F(Rivals, AOneOffChangeIsRepairedLoggedAndCounted) {
  const Nic port = configured_port();
  const Journal journal;
  const long writes = port.writes();
  must("dcb pfc set dev eth1 prio-pfc all:off 3:on");
  EXPECT_TRUE(port.reaches("pfc=0x20 bounces=3"));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(journal.entries({{"SETTING", "pfc"}, {"OLD_VALUE", "3"}, {"NEW_VALUE", "5"}}).size(),
            1U);
  EXPECT_EQ(port.writes(), writes + 2);
  const Report report(qosd("--query --json").out);
  EXPECT_EQ(report.nic("eth1", "repairs"), "1");
  EXPECT_EQ(report.top("daemon_running"), "true");
}

TEST_F(Rivals, GlobalPauseIsNoticedWithoutAPeriodicCheck) {
  const Nic port = configured_port();
  must("ethtool -A eth1 rx on tx on");
  EXPECT_TRUE(port.reaches("pfc=0x20 rx_pause=0 tx_pause=0 bounces=2"));
}

TEST_F(Rivals, AScriptThatKeepsReturningIsNamedAndCostsFewBounces) {
  const Nic port = configured_port();
  port.control("clear");
  write_file("/run/rival", "while :; do dcb pfc set dev eth1 prio-pfc all:off; sleep 2; done");
  must("systemd-run --collect --unit=rdma-qos.service sh /run/rival");
  EXPECT_TRUE(pfc_becomes("contested"));
  EXPECT_TRUE(contains(pfc_field("reason"), "rdma-qos.service"));
  // A restart must not start the fight afresh.
  unit::systemctl("restart");
  pause_for(8s);
  EXPECT_LE(port.bounces(), 6);
  EXPECT_TRUE(contains(unit::status_text(), "1 contested"));
  EXPECT_TRUE(exits(run("systemctl is-active rdma-qos.service"), 0));

  must("systemctl stop rdma-qos.service");
}

TEST_F(Rivals, LldpadIsNamedAndNotStopped) {
  const Nic port = configured_port();
  const Process lldpad("/usr/sbin/lldpad -f /run/lldpad.conf");
  ASSERT_TRUE(eventually([] { return run("lldptool -L -i eth1 adminStatus=rxtx").status == 0; }));
  must("lldptool -T -i eth1 -V PFC enableTx=yes willing=no enabled=3");
  port.control("clear");
  // lldpad writes with each frame that it sends: a few at first, and then one in 30 s.
  EXPECT_TRUE(eventually([] { return contains(unit::status_text(), "contested"); }, 90s));
  EXPECT_TRUE(contains(pfc_field("reason"), "lldpad"));

  EXPECT_LE(port.bounces(), 6);
  EXPECT_TRUE(exits(run("lldptool -p"), 0));
}

TEST_F(Rivals, FirmwareDcbxIsNamedAndTakenOverOnlyOnRequest) {
  const Nic port = plug("mlx5 vendor=1 netdev=eth1 firmware_dcbx=1 switch_pfc=0x01 bounce_ms=600" +
                        kWrongValues);
  write_profile(gpu_profile());
  unit::start();
  ASSERT_TRUE(goes_quiet(2500ms));
  EXPECT_TRUE(contains(pfc_field("reason"), "firmware DCBX"));
  EXPECT_TRUE(port.has("firmware_dcbx=1 pfc=0x01"));
  EXPECT_LE(port.bounces(), 6);

  write_profile(gpu_profile("dcbx: host"));
  unit::systemctl("reload");
  ASSERT_TRUE(port.reaches("firmware_dcbx=0"));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(port.has(kGpuValues));
}

TEST_F(Rivals, DriverReloadsAreNoFight) {
  const Nic port = configured_port();
  for (int reload = 0; reload < 7; ++reload) {
    port.control("reload lose");
    ASSERT_TRUE(port.reaches(kGpuValues)) << reload;
  }
  EXPECT_EQ(journal_.entries({{"QOS_STATUS", "contested"}}).size(), 0U);
}

TEST_F(Rivals, AnObserverReportsEverythingAndWritesNothing) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile("mode: observe\ntcp_ecn: true\n" + gpu_profile());
  start_and_settle();
  plug_vf(port, "netdev=v1");
  port.control("reload lose");
  EXPECT_TRUE(exits(qosd("--once"), 1));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(total_writes(), 0);
  EXPECT_EQ(read_file(kTcpEcn), "2\n");
  EXPECT_EQ(
      journal_.entries({{"INTERFACE", "v1"}, {"SETTING", "cma_roce_tos"}, {"QOS_STATUS", "drift"}})
          .size(),
      1U);
  EXPECT_EQ(journal_.entries({{"SETTING", "tcp_ecn"}, {"QOS_STATUS", "drift"}}).size(), 1U);
}

}  // namespace
}  // namespace lab
