// --probe through a router that mistreats its packets.
#include "support/rack.hpp"

#include <csignal>

#include "support/lab_test.hpp"
#include "support/soft_roce.hpp"

namespace lab {
namespace {

using RackProbe = LabTest;

constexpr const char* kRackJson = "--peers /run/rack/peers --json --timeout 150";

// As node1 reports them. node2 must agree.
std::string findings_of_pair() {
  Process listener(Rack::on(2, "--probe --listen 10.1.2.1 --timeout 120"));
  wait_for_text(listener, "listening on");
  const Outcome caller = run(Rack::on(1, "--probe 10.1.2.1 --json --timeout 120"));
  const int status = findings_in(caller).empty() ? 0 : 1;
  EXPECT_TRUE(exits(caller, status));
  EXPECT_TRUE(exits(listener.wait(), status));
  return findings_in(caller);
}

TEST_F(RackProbe, EachFaultOfAPathHasItsOwnFinding) {
  const Rack rack(2, 1);
  Rack::filter("n1r1",
               "protocol ip matchall action pedit ex munge ip dsfield set 0 retain 3 pipe csum ip");
  Rack::filter("n2r1", "protocol ip flower ip_tos 0xc0/0xfc action drop");
  EXPECT_EQ(findings_of_pair(), "fail n1r1 cnp_lost 10.1.2.1, fail n1r1 ecn_cleared 10.1.2.1");
  Rack::mend("n1r1");
  Rack::mend("n2r1");

  // rdma_cm's own packets have an even source port here, so some connections die only once made.
  Rack::filter("n2r1", "protocol ip u32 match ip protocol 17 0xff match ip sport 1 1 action drop");
  EXPECT_EQ(findings_of_pair(), "fail n1r1 dead_paths 10.1.2.1");
  Rack::mend("n2r1");

  must("ip -n leaf link set n2r1 mtu 1500");
  EXPECT_EQ(findings_of_pair(), "fail n1r1 path_mtu 10.1.2.1");
}

TEST_F(RackProbe, LossCountsAboveTheGroupsLimit) {
  const Rack rack(2, 1);
  // Opcode 100 is a datagram.
  Rack::filter("n2r1",
               "protocol ip u32 match u8 100 0xff at 28 action pass random determ drop 100");
  EXPECT_EQ(findings_of_pair(), "fail n1r1 loss 10.1.2.1");
  write_file("/run/rack/node1.yaml",
             "groups: {gpu: {nics: n1r1, rdma: {priority: 3, dscp: 26}, health: {max_loss: 2%}}}");
  EXPECT_EQ(findings_of_pair(), "");
}

TEST_F(RackProbe, AListenerThatStallsOutlivesTheCallsThatGaveUp) {
  const Rack rack(2, 1);
  Process listener(Rack::on(2, "--probe --listen 10.1.2.1 --timeout 120"));
  wait_for_text(listener, "listening on");
  listener.signal(SIGSTOP);
  Process caller(Rack::on(1, "--probe 10.1.2.1 --timeout 120"));
  ASSERT_TRUE(eventually([] {
    return std::stoi(read_file("/sys/class/infiniband/rxe_n2r1/ports/1/cm_rx_msgs/rej")) > 0;
  }));
  listener.signal(SIGCONT);
  EXPECT_TRUE(exits(listener.wait(), 0));
  EXPECT_TRUE(exits(caller.wait(), 0));
}

TEST_F(RackProbe, OnlyTheBadPortFailsOverIpv6) {
  Rack rack(3, 1);
  // The traffic class follows the version in the first two bytes.
  Rack::filter(
      "n3r1",
      "protocol ipv6 flower ip_tos 0x68/0xfc action pedit munge offset 0 u16 set 0 retain 0x0fc0");
  rack.start({1, 2, 3}, "--peers /run/rack/peers6 --json --timeout 150");
  const std::vector<Outcome> hosts = rack.finish();
  EXPECT_TRUE(exits(hosts[0], 0));
  EXPECT_EQ(findings_in(hosts[0]), "warn n1r1 dscp_rewritten node3");
  EXPECT_TRUE(exits(hosts[1], 0));
  EXPECT_TRUE(exits(hosts[2], 1));
  EXPECT_EQ(findings_in(hosts[2]),
            "fail n3r1 dscp_rewritten node1, fail n3r1 dscp_rewritten node2");
  EXPECT_TRUE(contains(hosts[2].out, "DSCP 26 arrives as 0 on 128 of 128 flows"));
}

TEST_F(RackProbe, TheOthersFinishAndNameAHostThatHangsOrIsDead) {
  Rack rack(4, 1);
  const std::string arguments = "--peers /run/rack/peers --json --timeout 75";
  rack.start({2}, arguments);
  wait_for_rdma_listener();
  // Neither a stranger nor a partner with another plan gets in, or ends the wait.
  EXPECT_TRUE(contains(run("rping -c -I 10.1.4.1 -a 10.1.2.1 -p 18520 -C 1").text(), "REJECTED"));
  write_file("/run/rack/two", "node1 10.1.1.1\nnode2 10.1.2.1\n");
  EXPECT_TRUE(exits(run(Rack::on(1, "--probe --peers /run/rack/two --timeout 3")), 1));
  const Process hanging(Rack::on(3, "--probe " + arguments));
  ASSERT_TRUE(
      eventually([] { return contains(must("rdma resource show qp link rxe_n3r1/1"), "UD"); }));
  hanging.signal(SIGSTOP);
  rack.start({1}, arguments);
  const std::vector<Outcome> hosts = rack.finish();
  EXPECT_TRUE(exits(hosts[0], 0));
  EXPECT_EQ(findings_in(hosts[0]), "warn n2r1 unreachable node3, warn n2r1 unreachable node4");
  EXPECT_TRUE(exits(hosts[1], 0));
  EXPECT_EQ(findings_in(hosts[1]), "warn n1r1 unreachable node3, warn n1r1 unreachable node4");
}

TEST_F(RackProbe, CongestionTellsAQueueThatMarksFromOneThatDrops) {
  Rack rack(3, 1);
  // tbf can hang Soft-RoCE.
  for (const auto& [port, queue] :
       {std::pair{"n2r1", "red limit 8m min 40k max 120k avpkt 4200 burst 20 probability 0.5 ecn"},
        std::pair{"n3r1", "pfifo limit 40"}}) {
    const std::string device = std::string(" dev ") + port;
    must("tc -n leaf qdisc add" + device + " root handle 1: htb default 1");
    must("tc -n leaf class add" + device +
         " parent 1: classid 1:1 htb rate 12mbit quantum 9000 burst 10k");
    must("tc -n leaf qdisc add" + device + " parent 1:1 " + queue);
  }
  rack.start({1, 2, 3}, "--peers /run/rack/peers --congest --timeout 300");
  const std::vector<Outcome> hosts = rack.finish();
  EXPECT_TRUE(exits(hosts[0], 0));
  EXPECT_TRUE(contains(hosts[0].out, "lossless unproven, ECN unproven, PFC unproven"));
  EXPECT_TRUE(contains(hosts[0].out, "WARN n1r1: to node3 (10.1.3.1), congestion loses"));
  EXPECT_TRUE(exits(hosts[1], 0));
  EXPECT_TRUE(contains(hosts[1].out, "lossless unproven, ECN proved, PFC unproven"));
  EXPECT_TRUE(exits(hosts[2], 1));
  EXPECT_TRUE(contains(hosts[2].out, "lossless disproved, ECN disproved, PFC unproven"));
}

TEST_F(RackProbe, RefusesABusyPortAndAFileWithoutThisHost) {
  const Rack rack(3, 2);
  const Process job("rping -s -a 10.2.1.1");
  wait_for_rdma_listener();
  const Outcome busy = run(Rack::on(1, std::string("--probe --congest ") + kRackJson));
  EXPECT_TRUE(exits(busy, 1));
  EXPECT_TRUE(contains(busy.err, "n1r2 is in use by rping"));

  write_file("/run/rack/two", "node1 10.1.1.1\nnode2 10.1.2.1\n");
  const Outcome absent = run(Rack::on(3, "--probe --peers /run/rack/two"));
  EXPECT_TRUE(exits(absent, 64));
  EXPECT_TRUE(contains(absent.err, "no line has an address of this host (10.1.3.1, 10.2.3.1)"));
}

TEST_F(RackProbe, AddressesAreInPciOrderWithOneForABond) {
  for (const char* name : {"eth9", "eth1", "eth2", "eth3"}) {
    plug(std::string("mlx5 netdev=") + name);
  }
  write_file(
      "/run/batch",
      "link add bond0 up type bond mode active-backup\nlink set eth2 down\nlink set eth3 down\n"
      "link set eth2 master bond0\nlink set eth3 master bond0\naddress add 192.0.2.2/24 dev bond0\n"
      "address add 2001:db8::9/64 dev eth9 nodad\naddress add 198.51.100.9/24 dev eth9\n");
  must("ip -batch /run/batch");
  write_profile("groups: {gpu: {nics: [eth1, bond0, eth9], rdma: {priority: 3}}}");
  const Outcome lacking = qosd("--addresses");
  EXPECT_TRUE(exits(lacking, 1));
  EXPECT_EQ(lacking.out, "");
  EXPECT_TRUE(contains(lacking.err, "eth1 has no address"));
  must("ip address add 2001:db8:1::1/64 dev eth1 nodad");
  EXPECT_TRUE(eventually([] {
    return contains(qosd("--addresses gpu").out, " 198.51.100.9 2001:db8:1::1 192.0.2.2\n");
  }));
}

}  // namespace
}  // namespace lab
