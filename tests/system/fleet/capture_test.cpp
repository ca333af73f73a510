#include "support/applying.hpp"

namespace lab {
namespace {

class Capture : public LabTest {
 protected:
  // Captures the host, checks that this changes nothing there, and applies it to new cards.
  static std::string expect_reproduced(const std::vector<std::string>& cards) {
    std::vector<std::string> tuned;
    for (const Nic& nic : plugged_nics()) {
      tuned.push_back(settings_of(nic));
    }
    remove_tree("/run/rdma-qosd");
    const long writes = total_writes();
    const Outcome captured = qosd("--capture");
    EXPECT_TRUE(exits(captured, 0));
    EXPECT_EQ(captured.err, "");
    write_profile(captured.out);
    EXPECT_TRUE(exits(qosd("--once"), 0)) << captured.out;
    EXPECT_EQ(total_writes(), writes) << captured.out;

    unplug_all();
    plug_all(cards);
    EXPECT_TRUE(exits(qosd("--once"), 0)) << captured.out;
    for (std::size_t index = 0; index < cards.size(); ++index) {
      EXPECT_EQ(settings_of(plugged_nics().at(index)), tuned.at(index)) << captured.out;
    }
    return captured.out;
  }

  static void plug_all(const std::vector<std::string>& cards) {
    for (const std::string& card : cards) {
      plug(card);
    }
  }

  static void tune_by_hand(const std::string& netdev, const std::string& rdma) {
    must("dcb app add dev " + netdev + " dscp-prio 26:3");
    must("dcb pfc set dev " + netdev + " prio-pfc 3:on");
    write_rdma_cm(rdma, "default_roce_tos", "106");
    write_file("/sys/class/infiniband/" + rdma + "/tc/1/traffic_class", "106");
  }
};

const std::string kFirstCard = "mlx5 vendor=1 netdev=eth1 rdma=mlx5_0";

TEST_F(Capture, AlikePortsShareAShortGroupAndUntouchedOnesAreLeftOut) {
  const std::vector<std::string> cards{kFirstCard,
                                       "mlx5 vendor=1 netdev=eth2 rdma=mlx5_1",
                                       "mlx5 vendor=1 netdev=eth3 rdma=mlx5_2",
                                       "mlx5 vendor=1 netdev=eth4",
                                       "bnxt vendor=1 netdev=eth5",
                                       "ice vendor=1 netdev=eth6"};
  plug_all(cards);
  write_file(kTcpEcn, "1");
  tune_by_hand("eth1", "mlx5_0");
  tune_by_hand("eth2", "mlx5_1");
  must("dcb pfc set dev eth3 prio-pfc 2:on");
  write_file("/sys/class/net/eth3/ecn/roce_rp/rpg_ai_rate", "9");
  const std::string unread_map = has_fwctl() ? "" : "    dscp_map: keep\n";
  const std::string profile = expect_reproduced(cards);
  EXPECT_EQ(profile.substr(profile.find("tcp_ecn")), R"(tcp_ecn: true
groups:
  priority3:
    nics: [eth1, eth2]
    rdma: {priority: 3, tos: 106}
)" + unread_map + R"(  roce:
    nics: [eth3]
    rdma: keep
    trust: pcp
    pfc: [2]
    dcqcn: {mlx5: {rp_ai_rate: 9}}
    ecn: keep
)");
}

TEST_F(Capture, ACnpDscpThatWasMovedWithoutItsPriority) {
  plug(kFirstCard);
  write_profile(profile_with("rdma: {priority: 2}, cnp: keep"));
  ASSERT_TRUE(exits(qosd("--once"), 0));
  write_file("/sys/class/net/eth1/ecn/roce_np/cnp_dscp", "24");
  EXPECT_TRUE(contains(expect_reproduced({kFirstCard}), "cnp: {priority: 6, dscp: 24}"));
}

TEST_F(Capture, OwnsUpToTheOneWriteThatCompletesATable) {
  const Nic port = plug(kFirstCard);
  tune_by_hand("eth1", "mlx5_0");
  must("dcb app add dev eth1 dscp-prio 46:1");
  const std::string before = settings_of(port);
  const Outcome captured = qosd("--capture");
  EXPECT_TRUE(contains(captured.out, "dscp_map: {46: 1}"));
  // fwctl shows that the firmware's map is whole already.
  EXPECT_NE(static_cast<bool>(contains(captured.err, "applying this writes dscp_map once")),
            has_fwctl());
  write_profile(captured.out);
  port.control("clear");
  const Outcome once = qosd("--once --json");
  EXPECT_TRUE(exits(once, 0));
  EXPECT_EQ(Report(once.out).top("changed"), has_fwctl() ? "false" : "true");
  EXPECT_EQ(settings_of(port), before);
  EXPECT_EQ(port.writes(), 0);
  EXPECT_EQ(port.bounces(), 0);
}

TEST_F(Capture, ReproducesEachFamily) {
  for (const auto& [card, keys] : std::vector<std::pair<std::string, std::string>>{
           {"mlx5 vendor=1",
            "rdma: {priority: 5, dscp: 59}, cnp: {priority: 7, dscp: 48}, dscp_map: {46: 6, "
            "default: 0}, ecn: [5], force_tos: false, mtu: 9000, cable_length: 30, "
            "pfc_storm_timeout: 200ms, "
            "buffers: [{size: 64KiB}, {priorities: 5, size: 160KiB}], traffic_classes: [{share: "
            "20}, {priorities: 5, share: 80, max_rate: 10Gbit}]"},
           {"mlx5", "pfc: off, global_pause: off, roce_mode: v1"},
           {"bnxt vendor=1",
            "rdma: {priority: 3, dscp: 26}, cnp: {priority: 7, dscp: 48}, dcqcn: {bnxt: {cc_mode: "
            "1}}"},
           {"ice vendor=1", "rdma: {priority: 3}, cnp: keep"},
           {"ice",
            "rdma: {priority: 2, tos: 8}, trust: pcp, traffic_classes: [{share: 30}, {priorities: "
            "2, share: 70}]"},
           {"generic", ""}}) {
    SCOPED_TRACE(card);
    unplug_all();
    plug(card + " netdev=eth1");
    write_profile(profile_with(keys));
    ASSERT_TRUE(exits(qosd("--once"), 0));
    expect_reproduced({card + " netdev=eth1"});
  }
}

TEST_F(Capture, KeepsTheVendorsSchedulerAndTheCnpsMode) {
  const std::string card = "mlx5 netdev=eth1";
  const Nic port = plug(card);
  ASSERT_TRUE(settles(profile_with("rdma: {priority: 3}")));
  must("dcb ets set dev eth1 prio-tc all:0 3:1 6:2");
  port.control("set tc_rate.1=40 tc_rate_unit.1=4 cnp_prio_mode=1");
  EXPECT_EQ(Report(qosd("--query --json").out).setting("eth1", "cnp_priority", "status"), "drift");
  port.control("set cnp_802p_prio=0");
  const std::string profile = expect_reproduced({card});
  EXPECT_TRUE(contains(profile, "vendor: true"));
  EXPECT_TRUE(contains(profile, "np_cnp_prio_mode: 1"));

  const Nic copy = plugged_nics().at(0);
  EXPECT_TRUE(exits(qosd("--restore"), 0));
  EXPECT_TRUE(copy.has("cnp_prio_mode=0 cnp_802p_prio=6"));
  copy.control("set cnp_prio_mode=1 cnp_802p_prio=0");
  write_profile(profile_with(""));
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(copy.has("cnp_prio_mode=0 cnp_802p_prio=6"));
  EXPECT_TRUE(exits(qosd("--restore"), 0));
  EXPECT_TRUE(copy.has("cnp_prio_mode=1"));
}

TEST_F(Capture, LeavesVfsAndRoutingAsTheyAre) {
  const Nic port = plug(kFirstCard);
  plug("mlx5 vendor=1 netdev=eth2");
  must("ip address add 192.0.2.1/24 dev eth1");
  must("ip address add 192.0.2.2/24 dev eth2");
  write_profile(profile_with("source_routing: true"));
  ASSERT_TRUE(exits(qosd("--once"), 0));
  plug_vf(port, "vendor=1 netdev=vf0 rdma=vf_rdma0");
  plug_vf(port, "vendor=1 netdev=vf1 rdma=vf_rdma1");
  write_rdma_cm("vf_rdma1", "default_roce_tos", "96");

  const std::string profile = qosd("--capture").out;
  for (const char* part : {"vfs: keep", "nics: [vf1]", "source_routing: true"}) {
    EXPECT_TRUE(contains(profile, part));
  }
  write_profile(profile);
  EXPECT_TRUE(contains(qosd("--dry-run").out, "Nothing would be changed")) << profile;
  write_profile("");
  EXPECT_TRUE(exits(qosd("--once"), 0)) << "rules outlive their interfaces";
}

TEST_F(Capture, NamesWhatANewCardMayOrMayNotHave) {
  plug(kFirstCard);
  plug("mlx5 vendor=1 netdev=eth2 rx_pause=0 tx_pause=0");
  must("dcb buffer set dev eth1 buffer-size 0:200064");
  must("ip link add link eth2 name eth2.7 mtu 1400 type vlan id 7");
  const std::string left_out = ": left out, but perhaps tuned: ";
  const std::string buffer = "eth1" + left_out + "buffers is buffer 0 [0-7] 200064 bytes";
  const Outcome untouched = qosd("--capture");
  EXPECT_TRUE(exits(untouched, 0));
  for (const std::string& part :
       {buffer, "eth2" + left_out + "global_pause is off", "eth2.7" + left_out + "mtu is 1400",
        "eth1, eth2" + left_out + "dcbx is"}) {
    EXPECT_TRUE(contains(untouched.out, "# " + part));
  }
  ASSERT_TRUE(settles(profile_with("rdma: {priority: 3, tos: 106}, pfc: off")));
  EXPECT_TRUE(contains(qosd("--capture --json").out, buffer));
}

TEST_F(Capture, SaysWhatItCannotExpressOrRead) {
  const Nic port = plug(kFirstCard + " ecn_np=0x01 ecn_rp=0x02 traffic_class=8");
  write_rdma_cm("mlx5_0", "default_roce_tos", "106");
  const Outcome odd = qosd("--capture");
  EXPECT_TRUE(exits(odd, 0));
  EXPECT_TRUE(contains(odd.out, "# eth1: force_tos is 8"));
  EXPECT_TRUE(contains(odd.err, "ecn_np is on for 0"));
  write_profile(odd.out);
  port.control("clear");
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_EQ(port.writes(), 0);

  const Outcome blind = qosd("--capture", {.as_nobody = true});
  EXPECT_TRUE(exits(blind, 2));
  EXPECT_TRUE(contains(blind.err, "could not be read"));
  EXPECT_TRUE(exits(qosd("--capture eth7"), 1));
}

}  // namespace

}  // namespace lab
