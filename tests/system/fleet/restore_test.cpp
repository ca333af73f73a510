#include "support/applying.hpp"

namespace lab {
namespace {

class Restore : public LabTest {
 protected:
  static void expect_round_trip(const Nic& port, const std::string& keys) {
    const std::string before = settings_of(port);
    write_profile(profile_with(keys));
    ASSERT_TRUE(exits(qosd("--once"), 0));
    ASSERT_NE(settings_of(port), before);
    EXPECT_TRUE(exits(qosd("--restore"), 0));
    EXPECT_EQ(settings_of(port), before);
  }
};

TEST_F(Restore, PutsBackEveryKindOfSettingOnMlx5) {
  const Nic port = plug(
      "mlx5 vendor=1 netdev=eth1 rdma=mlx5_0 ecn_np=0x01 ecn_rp=0x80 cnp_dscp=10 cnp_802p_prio=1 "
      "traffic_class=8 tx_pause=0 rpg_ai_rate=9");
  write_rdma_cm("mlx5_0", "default_roce_tos", "106");
  write_rdma_cm("mlx5_0", "default_roce_mode", "IB/RoCE v1");
  expect_round_trip(port,
                    "ecn: [5, 6], mtu: 9000, cable_length: 30, pfc_storm_timeout: 200ms, dcqcn: "
                    "{mlx5: {rp_ai_rate: 20}}, "
                    "buffers: [{size: 64KiB}, {priorities: 5, size: 160KiB}], traffic_classes: "
                    "[{share: 20}, {priorities: 5, share: 80, max_rate: 10Gbit}]");
  EXPECT_EQ(read_file("/sys/class/net/eth1/mtu"), "1500\n");
  EXPECT_FALSE(journal_.entries({{"TRIGGER", "restore"}, {"SETTING", "pfc"}}).empty());

  port.control("clear");
  EXPECT_TRUE(contains(qosd("--restore").out, "Nothing has been changed"));
  EXPECT_EQ(port.writes(), 0);
}

TEST_F(Restore, PutsBackEachFamily) {
  for (const std::string card :
       {"mlx5", "bnxt vendor=1 cnp_dscp=2 cnp_prio=1", "bnxt", "ice vendor=1", "generic"}) {
    SCOPED_TRACE(card);
    unplug_all();
    expect_round_trip(plug(card + " netdev=eth1"), "rdma: {priority: 3, dscp: 26}");
  }
}

TEST_F(Restore, PutsBackAHandMadeTableAndTheFirmwaresDcbx) {
  const Nic port = plug("mlx5 vendor=1 netdev=eth1 firmware_dcbx=1");
  expect_round_trip(port, "dcbx: host");

  unplug_all();
  const Nic tuned = plug("mlx5 vendor=1 netdev=eth1");
  must("dcb app add dev eth1 dscp-prio 26:4 48:7");
  must("dcb pfc set dev eth1 prio-pfc 4:on");
  expect_round_trip(tuned, "");
}

TEST_F(Restore, UndoesWhatAWriteDidToASettingThatIsKept) {
  expect_round_trip(plug("mlx5 vendor=1 netdev=eth1"), "global_pause: keep");
}

TEST_F(Restore, GoesBackToBeforeTheFirstChangeAcrossProfilesReloadsAndRenames) {
  const Nic port = plug("mlx5 vendor=1 netdev=eth1 rdma=mlx5_0 ecn_np=0");
  port.control("set cnp_dscp=10");
  const std::string before = settings_of(port);
  write_file(kTcpEcn, "0");
  write_profile("tcp_ecn: true\n" + gpu_profile());
  start_and_settle();
  write_profile(gpu_profile("ecn: all"));
  unit::systemctl("reload");
  ASSERT_TRUE(port.reaches("ecn_np=0xff"));
  port.control("reload lose");
  ASSERT_TRUE(port.reaches("pfc=0x20 cm_tos=160 traffic_class=160"));
  ASSERT_TRUE(goes_quiet());

  port.control("clear");
  const Outcome refused = qosd("--restore");
  EXPECT_TRUE(exits(refused, 1));
  EXPECT_TRUE(contains(refused.err, "systemctl stop"));
  unit::systemctl("stop");
  EXPECT_TRUE(exits(qosd("--restore", {.as_nobody = true}), 77));
  EXPECT_TRUE(contains(qosd("--restore --dry-run").out, "set pfc to none"));
  EXPECT_EQ(port.writes(), 0);

  must("ip link set eth1 down");
  must("ip link set eth1 name other0 up");
  remove_tree(kProfilePath);
  EXPECT_TRUE(exits(qosd("--restore"), 0));
  EXPECT_EQ(settings_of(port), before);
  EXPECT_EQ(read_file(kTcpEcn), "0\n");
}

TEST_F(Restore, PutsBackABondItsSharedDeviceAndItsRouting) {
  const Nic first = plug("mlx5 vendor=1 netdev=eth1 up=0");
  const Nic second = plug("mlx5 vendor=1 netdev=eth2 up=0");
  plug("mlx5 vendor=1 netdev=eth3");
  write_file("/run/bond.batch",
             "link add bond7 up type bond mode active-backup miimon 100\nlink set eth1 master "
             "bond7\nlink set eth2 master bond7\n"
             "link add link bond7 name bond7.5 up mtu 1400 type vlan id 5\naddress add "
             "192.0.2.1/24 dev bond7.5\naddress add 192.0.2.3/24 dev eth3\n");
  must("ip -batch /run/bond.batch");
  first.control("lag peer=" + second.address());
  const auto state = [&] {
    std::string text = settings_of(first) + settings_of(second) + must("ip rule") +
                       read_file("/proc/sys/net/ipv4/conf/bond7.5/arp_ignore");
    for (const std::string link : {"eth1", "eth2", "bond7", "bond7.5"}) {
      text += read_file("/sys/class/net/" + link + "/mtu");
    }
    return text;
  };
  const std::string before = state();
  write_profile(
      "groups: {gpu: {nics: bond7.5, mtu: 9000, source_routing: true, rdma: {priority: 5}}}");
  ASSERT_TRUE(exits(qosd("--once"), 0));
  ASSERT_TRUE(contains(must("ip rule"), "192.0.2.1"));
  EXPECT_TRUE(exits(qosd("--restore"), 0));
  EXPECT_EQ(state(), before);
}

TEST_F(Restore, KeepsWhatItCouldNotPutBackForAnotherTry) {
  const Nic first = plug("mlx5 vendor=1 netdev=eth1");
  const Nic second = plug("mlx5 vendor=1 netdev=eth2");
  const std::string before = settings_of(first);
  write_profile("groups: {gpu: {nics: all, rdma: {priority: 5}}}");
  ASSERT_TRUE(exits(qosd("--once"), 0));

  first.control("refuse register=PFCC");
  EXPECT_TRUE(exits(qosd("--restore eth1"), 1));
  EXPECT_TRUE(second.has("pfc=0x20")) << "it was not named";
  first.control("heal");
  second.control("unbind");
  EXPECT_TRUE(contains(qosd("--restore").out, "bind its driver"));
  EXPECT_EQ(settings_of(first), before);

  second.control("bind");
  write_file("/run/rdma-qosd/" + second.address() + ".original.json", "{");
  const Outcome damaged = qosd("--restore");
  EXPECT_TRUE(exits(damaged, 2));
  EXPECT_TRUE(contains(damaged.out, "damaged"));
}

}  // namespace

}  // namespace lab
