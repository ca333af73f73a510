// --probe over Soft-RoCE: the caller is 192.0.2.1 on wire1, and the listener 192.0.2.2 on wire2.
#include <csignal>
#include <map>
#include <optional>

#include "support/lab_test.hpp"
#include "support/soft_roce.hpp"

namespace lab {
namespace {

class Probe : public LabTest {
 protected:
  // DSCP 40 on wire1 and 24 on wire2, where an ECN bit is set too.
  void SetUp() override {
    LabTest::SetUp();
    pair_.emplace();
    write_profile(R"(
groups:
  one: {nics: [wire1], rdma: {priority: 5}}
  two: {nics: [wire2], rdma: {priority: 3}}
)");
    write_rdma_cm("rxe1", "default_roce_tos", "160");
    write_rdma_cm("rxe2", "default_roce_tos", "98");
  }

  void start_listener(const std::string& arguments = "192.0.2.2") {
    listener_.emplace("/usr/sbin/rdma-qosd --probe --listen " + arguments);
    wait_for_text(*listener_, "listening on");
  }

  // `path` is like "outbound.sender.tos".
  static std::string field(const Outcome& outcome, const std::string& path) {
    std::string json = outcome.out;
    for (const std::string& name : split(path, '.')) {
      json = Report(json).top(name);
    }
    return json;
  }

  std::optional<SoftRocePair> pair_;
  std::optional<Process> listener_;
};

TEST_F(Probe, ReportsTheClassesThatAreOnTheWire) {
  LongSendCapture capture;
  start_listener("192.0.2.2 --json");
  // Soft-RoCE would echo the class, which other providers do not.
  ASSERT_TRUE(exists(FORGETFUL_PROVIDER));
  const Outcome caller =
      qosd("--probe 192.0.2.2 --json", {.environment = {"LD_PRELOAD=" FORGETFUL_PROVIDER}});
  ASSERT_TRUE(exits(caller, 0));
  const Outcome listener = listener_->wait();
  ASSERT_TRUE(exits(listener, 0));

  using Classes = std::map<std::string, std::set<std::string>>;
  Classes captured;
  for (const CapturedPacket& packet : capture.stop()) {
    captured[packet.source].insert(std::to_string(packet.tos >> 2));
  }
  EXPECT_EQ(captured, (Classes{{"192.0.2.1", {"40"}}, {"192.0.2.2", {"24"}}}));
  EXPECT_EQ(captured,
            (Classes{{field(caller, "outbound.sender.address"), {field(caller, "outbound.dscp")}},
                     {field(caller, "inbound.sender.address"), {field(caller, "inbound.dscp")}}}));
  EXPECT_EQ(field(caller, "outbound"), field(listener, "inbound"));
  EXPECT_EQ(field(caller, "inbound"), field(listener, "outbound"));

  EXPECT_GT(std::stol(field(caller, "outbound.round_trip_ns.p50")), 0);
  EXPECT_GT(std::stod(field(caller, "outbound.bits_per_second")), 0);
  // The path's MTU is 1024.
  EXPECT_GT(std::stol(field(caller, "outbound.receiver.packets_received")),
            std::stol(field(caller, "outbound.bytes")) / 1024);
  EXPECT_EQ(field(caller, "outbound.receiver.out_of_sequence"), "0");
  EXPECT_EQ(field(caller, "outbound.sender.packets_sent_by_priority"), "null");
}

TEST_F(Probe, WrongTosOnOneSideFailsBoth) {
  write_rdma_cm("rxe2", "default_roce_tos", "0");
  start_listener();
  const Outcome caller = qosd("--probe 192.0.2.2");
  for (const Outcome& outcome : {caller, listener_->wait()}) {
    EXPECT_TRUE(exits(outcome, 1));
    EXPECT_TRUE(contains(outcome.out, "192.0.2.1 -> 192.0.2.2: ok: DSCP 40 and MTU 1024"));
    EXPECT_TRUE(contains(outcome.out, "192.0.2.2 -> 192.0.2.1: differs\n"));
    EXPECT_TRUE(contains(outcome.out, "connections have DSCP 0 and the sender's profile wants 24"));
  }
}

TEST_F(Probe, PortsWithoutAWantedClassAreUnjudged) {
  write_profile("groups: {one: {nics: [wire1], rdma: keep, pfc: keep, ecn: keep}}");
  start_listener();
  const Outcome caller = qosd("--probe 192.0.2.2 --json");
  EXPECT_TRUE(exits(caller, 2));
  EXPECT_EQ(field(caller, "outbound.unjudged"), "keep");
  EXPECT_EQ(field(caller, "inbound.unjudged"), "no_group");
  EXPECT_TRUE(exits(listener_->wait(), 2));
}

TEST_F(Probe, CountsDroppedPackets) {
  // Every 100th SEND Middle that reaches the listener.
  must("tc qdisc add dev wire2 ingress");
  must(
      "tc filter add dev wire2 ingress protocol ip u32 match u8 1 0xff at 28 action pass random "
      "determ drop 100");
  start_listener();
  const Outcome caller = qosd("--probe 192.0.2.2 --json");
  ASSERT_TRUE(exits(caller, 1));
  EXPECT_TRUE(contains(caller.out, "packets are out of sequence, above max_loss"));
  EXPECT_GT(std::stol(field(caller, "outbound.receiver.out_of_sequence")), 0);
  EXPECT_GT(std::stol(field(caller, "outbound.sender.retransmissions")), 0);
  EXPECT_EQ(field(caller, "inbound.receiver.out_of_sequence"), "0");
}

TEST_F(Probe, NeedsNoRootAndKnowsItsOwnPort) {
  must("ip address add 2001:db8::1/64 dev wire1 nodad");
  must("udevadm settle");
  for (const std::string& device : list_directory("/dev/infiniband")) {
    must("chmod a+rw /dev/infiniband/" + device);
  }
  start_listener("2001:db8::1 --port 7000");
  const Outcome caller = qosd("--probe 2001:db8::1 --port 7000", {.as_nobody = true});
  EXPECT_TRUE(exits(caller, 2));
  EXPECT_TRUE(contains(caller.out, "2001:db8::1: unjudged: this host has only talked to itself"));
}

TEST_F(Probe, NamesTheLimitOnLockedMemory) {
  const Outcome outcome =
      run("prlimit --memlock=4096 setpriv --bounding-set=-ipc_lock /usr/sbin/rdma-qosd --probe "
          "192.0.2.2");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_TRUE(contains(outcome.out, "raise ulimit -l"));
}

TEST_F(Probe, ListenerTimesOut) {
  const Outcome outcome = qosd("--probe --listen 192.0.2.2 --timeout 1 --json");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_EQ(field(outcome, "status"), "failed");
  EXPECT_EQ(field(outcome, "error"), "waiting for the peer on 192.0.2.2: timed out");
}

TEST_F(Probe, FailsWithoutAListener) {
  const Outcome outcome = qosd("--probe 192.0.2.2");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_TRUE(contains(outcome.out, "refused"));
}

TEST_F(Probe, ListenerServesOneProbeOnOneAddress) {
  must("ip address add 192.0.2.3/24 dev wire2");
  start_listener();
  EXPECT_TRUE(contains(qosd("--probe 192.0.2.3").out, "refused"));
  EXPECT_TRUE(contains(run("rping -c -I 192.0.2.1 -a 192.0.2.2 -p 18520 -C 1").text(), "REJECTED"));

  Process first("/usr/sbin/rdma-qosd --probe 192.0.2.2");
  wait_for_text(*listener_, "testing with 192.0.2.1");
  first.signal(SIGSTOP);
  EXPECT_TRUE(contains(qosd("--probe 192.0.2.2").out, "refused"));
  EXPECT_FALSE(contains(listener_->text_so_far(), " -> "));
  first.signal(SIGCONT);
  EXPECT_TRUE(exits(first.wait(), 0));
  EXPECT_TRUE(exits(listener_->wait(), 0));
}

TEST_F(Probe, ListenerNoticesThatItsPeerDied) {
  start_listener();
  const Process caller("/usr/sbin/rdma-qosd --probe 192.0.2.2");
  wait_for_text(*listener_, "testing with");
  caller.signal(SIGKILL);
  const Outcome listener = listener_->wait();
  EXPECT_TRUE(exits(listener, 1));
  EXPECT_TRUE(contains(listener.out, "with 192.0.2.1, the connection "));
}

TEST_F(Probe, ANeighbourEntryInAPodDoesNotEndIt) {
  must("ip netns add pod");
  must("ip -n pod link add other up index " +
       split(read_file("/sys/class/net/wire1/ifindex"), '\n').at(0) + " type dummy");
  start_listener();
  Process caller("/usr/sbin/rdma-qosd --probe 192.0.2.2");
  wait_for_text(*listener_, "testing with");
  must("ip -n pod neighbour add 192.0.2.2 lladdr 02:00:00:00:00:99 dev other");
  EXPECT_TRUE(exits(caller.wait(), 0));
}

TEST_F(Probe, ListenerSurvivesNonsense) {
  start_listener();
  EXPECT_TRUE(exits(run(NONSENSE_PEER), 0));
  const Outcome listener = listener_->wait();
  EXPECT_TRUE(exits(listener, 1));
  EXPECT_TRUE(contains(listener.out, "the peer sent a message that is not valid here"));
}

TEST_F(Probe, TellsAnotherProgramFromAProbe) {
  const Process server("rping -s -a 192.0.2.2 -p 18520");
  wait_for_rdma_listener();
  const Outcome outcome = qosd("--probe 192.0.2.2");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_TRUE(contains(outcome.out, "is not rdma-qosd"));
}

TEST_F(Probe, RefusesBadAddresses) {
  for (const std::string address : {"0.0.0.0", "::", "127.0.0.1", "192.0.2"}) {
    EXPECT_TRUE(exits(qosd("--probe --timeout 1 --listen " + address), 64)) << address;
  }
  must("ip link add plain1 type veth peer name plain2");
  must("ip address add 198.51.100.1/24 dev plain1");
  const Outcome outcome = qosd("--probe --listen 198.51.100.1");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_TRUE(contains(outcome.out, "no RDMA device of this host has that address"));
}

}  // namespace
}  // namespace lab
