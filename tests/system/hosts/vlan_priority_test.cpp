#include "support/applying.hpp"
#include "support/examined_host.hpp"
#include "support/example_host.hpp"
#include "support/soft_roce.hpp"

namespace lab {
namespace {

using VlanPriority = LabTest;

const std::string kPcp = "trust: pcp, rdma: {priority: 3, dscp: 26}";

std::string egress_map_of(const std::string& vlan) {
  const std::string state = read_file("/proc/net/vlan/" + vlan);
  const size_t start = state.find(':', state.find("EGRESS")) + 2;
  return state.substr(start, state.find('\n', start) - start);
}

TEST_F(VlanPriority, PcpTrustIsNotFineWithoutATagAndTheRemedyCures) {
  plug("mlx5 vendor=1 netdev=eth1");
  ASSERT_TRUE(settles(profile_with(kPcp)));
  EXPECT_TRUE(Examined().finds("error vlan eth1:", "trust: dscp"));

  must("ip link add link eth1 name eth1.100 up type vlan id 100 egress-qos-map 5:1");
  EXPECT_TRUE(once_says("vlan_priority", "failed", "set vlan_priority: true"));
  EXPECT_EQ(Report(qosd("--query --json").out).setting("eth1", "vlan_priority", "actual"), "0");
  EXPECT_TRUE(Examined().finds("error setting eth1:", "eth1.100"));
  EXPECT_FALSE(contains(qosd("--capture").out, "vlan_priority"));

  write_profile(profile_with(kPcp + ", vlan_priority: true"));
  ASSERT_TRUE(exits(qosd("--once"), 0));
  EXPECT_EQ(egress_map_of("eth1.100"), "2:3 5:1 ");
  EXPECT_TRUE(Examined().passes("vlan"));
  const Outcome captured = qosd("--capture");
  EXPECT_TRUE(contains(captured.out, "vlan_priority: true"));
  EXPECT_TRUE(contains(captured.err, "eth1.100: its egress map has entries that a profile cannot"));
  EXPECT_TRUE(exits(qosd("--restore"), 0));
  EXPECT_FALSE(contains(egress_map_of("eth1.100"), "2:3"));
}

TEST_F(VlanPriority, MqprioDecidesInPlaceOfTheEgressMap) {
  must("ip link add eth1 up numtxqueues 4 type dummy");
  must("ip link add link eth1 name eth1.100 up type vlan id 100 egress-qos-map 2:3");
  write_profile(profile_with(kPcp + ", vlan_priority: true"));
  const std::string mqprio =
      "tc qdisc add dev eth1 root mqprio hw 0 num_tc 4 queues 1@0 1@1 1@2 1@3 map 0 0 ";
  must(mqprio + "1");
  EXPECT_TRUE(once_says("vlan_priority", "failed", "mqprio of eth1 gives RDMA traffic priority 1"));
  must("tc qdisc delete dev eth1 root");
  must(mqprio + "3");
  EXPECT_TRUE(once_says("vlan_priority", "ok", ""));
}

TEST_F(VlanPriority, TheDaemonKeepsItAndMovesItOnlyWithThePfc) {
  const Nic port = plug("mlx5 vendor=1 netdev=eth1");
  const auto write = [](int priority, const std::string& more) {
    write_profile(profile_with("trust: pcp, vlan_priority: true, rdma: {dscp: 26, priority: " +
                               std::to_string(priority) + "}" + more));
  };
  const auto gets = [](const std::string& entry) {
    return eventually([&] { return contains(egress_map_of("eth1.100"), entry); });
  };
  write(3, "");
  start_and_settle();
  must("ip link add link eth1 name eth1.100 up type vlan id 100");
  EXPECT_TRUE(gets("2:3"));
  ASSERT_TRUE(goes_quiet());
  must("ip link set eth1.100 type vlan egress-qos-map 2:1");
  EXPECT_TRUE(gets("2:3"));

  write(4, ", disruptive_changes: when_down");
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  EXPECT_EQ(egress_map_of("eth1.100"), "2:3 ");
  EXPECT_TRUE(exits(qosd("--once --now"), 0));
  EXPECT_EQ(egress_map_of("eth1.100"), "2:4 ");
  EXPECT_TRUE(port.has("pfc=0x10"));
}

TEST_F(VlanPriority, TheTagOnTheWireAndTheProbeFollowIt) {
  const SoftRocePair pair(true);
  const auto probe_with = [](const std::string& keys) {
    write_profile(
        "groups: {g: {nics: [wire1.100, wire2.100], trust: pcp, rdma: {priority: 3}, optional: "
        "[trust, pfc]" +
        keys + "}}");
    qosd("--once");
    Process tcpdump(
        "tcpdump -n -e -l -Z root --immediate-mode -s 128 -c 40 -i wire1 vlan and udp port 4791 "
        "and udp[8] < 32");
    wait_for_text(tcpdump, "listening on");
    Process listener("/usr/sbin/rdma-qosd --probe --listen 192.0.2.2");
    wait_for_text(listener, "listening on");
    Outcome outcome = qosd("--probe 192.0.2.2");
    wait_for_text(tcpdump, "packets captured");
    outcome.err += outcome.out;
    outcome.out = tcpdump.wait().out;
    return outcome;
  };
  const Outcome unmapped = probe_with("");
  EXPECT_TRUE(exits(unmapped, 1));
  EXPECT_TRUE(
      contains(unmapped.err, "the VLAN's tag has priority 0 and the sender's profile wants 3"));
  EXPECT_TRUE(contains(unmapped.out, "vlan 100, p 0,"));

  const Outcome mapped = probe_with(", vlan_priority: true");
  EXPECT_TRUE(exits(mapped, 0));
  EXPECT_TRUE(contains(mapped.err, "all ordinary traffic"));
  EXPECT_TRUE(contains(mapped.out, "vlan 100, p 3,"));
  EXPECT_FALSE(contains(mapped.out, "p 0,"));
}

}  // namespace
}  // namespace lab
