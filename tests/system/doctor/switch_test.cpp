// --doctor --switch against the frames of Debian's lldpad.
#include <unistd.h>

#include <optional>

#include "doctor/finding_lines.hpp"
#include "support/example_host.hpp"

namespace lab {
namespace {

class DoctorSwitch : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    lay_cable("1");
    manage("wire1");
  }

  void TearDown() override {
    lldpad_.reset();
    remove_tree("/run/switch.conf");
    remove_tree("/dev/shm/lldpad.state");
    name_host(host_name_);
    LabTest::TearDown();
  }

  static void name_host(const std::string& name) {
    checked(sethostname(name.data(), name.size()), "sethostname");
  }

  static void lay_cable(const std::string& number) {
    must("ip link add wire" + number + " mtu 9000 type veth peer name far" + number);
    // Without IPv6 the kernel itself sends nothing.
    write_file("/proc/sys/net/ipv6/conf/wire" + number + "/disable_ipv6", "1");
    must("ip link set far" + number + " up");
    must("ip link set wire" + number + " up");
  }

  static void manage(const std::string& nics, const std::string& keys = "") {
    write_profile("groups: {gpu: {nics: [" + nics + "], rdma: {priority: 5}, " + keys +
                  "optional: [trust, dscp_map, pfc]}}");
  }

  static void connect_switch_to(const std::string& far_end) {
    must("tc filter add dev Ethernet12 egress matchall action mirred egress mirror dev " + far_end +
         " continue");
  }

  static void announce(const std::string& tlv) { must("lldptool -T -i Ethernet12 -V " + tlv); }

  // lldpad speaks DCBX only on a NIC that has DCB, so its frames are copied from one to the veth.
  void start_switch(const std::string& name = "leaf7") {
    name_host(name);
    plug("generic netdev=Ethernet12");
    must("ip link set Ethernet12 mtu 9000");
    must("tc qdisc add dev Ethernet12 clsact");
    connect_switch_to("far1");
    lldpad_.emplace("/usr/sbin/lldpad -f /run/switch.conf");
    ASSERT_TRUE(
        eventually([] { return run("lldptool -L -i Ethernet12 adminStatus=rxtx").status == 0; }));
    announce("portID subtype=PORT_ID_INTERFACE_NAME");
    announce("sysName enableTx=yes");
  }

  // lldpad sends at once after any change, and otherwise only every 30 s.
  static Outcome listen(const std::string& flags = "--json --timeout 60") {
    Process doctor("/usr/sbin/rdma-qosd --doctor --switch " + flags);
    bool describe = false;
    EXPECT_TRUE(eventually(
        [&] {
          describe = !describe;
          announce(describe ? "portDesc enableTx=yes" : "portDesc enableTx=no");
          pause_for(500ms);
          return !doctor.text_so_far().empty();
        },
        45s));
    return doctor.wait();
  }

  static std::string heard(const std::string& flags = "--json --timeout 60") {
    return finding_lines(listen(flags), "switch");
  }

 private:
  std::optional<Process> lldpad_;
  std::string host_name_ = split(read_file("/proc/sys/kernel/hostname"), '\n').at(0);
};

TEST_F(DoctorSwitch, AgreesThenDiffersInEachTlvAndNothingIsSent) {
  start_switch();
  announce("MTU enableTx=yes");
  announce("PFC enableTx=yes willing=no enabled=5");
  announce(
      "ETS-CFG enableTx=yes willing=no tsa=0:ets,1:ets,2:strict "
      "up2tc=0:0,1:0,2:0,3:0,4:0,5:1,6:2,7:0 tcbw=30,70,0,0,0,0,0,0");
  announce("APP enableTx=yes");
  // lldpad announces the kernel's table.
  must("dcb app add dev Ethernet12 dgram-port-prio 4791:5 dscp-prio 40:5");
  EXPECT_EQ(heard(),
            "advice switch_agrees wire1: leaf7 Ethernet12 agrees on PFC (priority 5), ETS (5 at "
            "70%), RoCE v2 (priority 5), DSCP 40 (priority 5), frame size (9018 for MTU 9000)\n");

  const auto want_shares = [](const std::string& rest, const std::string& rdma) {
    manage("wire1", "traffic_classes: [{priorities: [0, 1, 2, 3, 4, 7], share: " + rest +
                        "}, {priorities: [5], share: " + rdma +
                        "}, {priorities: [6], strict: true}], ");
  };
  want_shares("30", "70");
  EXPECT_TRUE(contains(heard(), "agrees on PFC (priority 5), ETS, "));

  want_shares("50", "50");
  announce("PFC enabled=3");
  must("dcb app replace dev Ethernet12 dgram-port-prio 4791:3 dscp-prio 48:7");
  must("ip link set wire1 mtu 9100");
  const Outcome doctor = listen();
  EXPECT_TRUE(exits(doctor, 1));
  for (const char* line : {
           "error switch_pfc wire1: leaf7 Ethernet12 pauses priority 3, this host uses 5\n",
           "warning switch_ets wire1: leaf7 Ethernet12 schedules priorities 0,1,2,3,4,7 at 30% / 5 "
           "at "
           "70% / 6 strictly, this host 0,1,2,3,4,7 at 50% / 5 at 50% / 6 strictly\n",
           "error switch_application wire1: leaf7 Ethernet12 puts RoCE v2 on priority 3, this host "
           "uses 5\n",
           "warning switch_application wire1: leaf7 Ethernet12 puts DSCP 48 on priority 7, this "
           "host uses 6\n",
           "error switch_frame_size wire1: leaf7 Ethernet12 takes frames of up to 9018 bytes, this "
           "host uses MTU 9100\n",
       }) {
    EXPECT_TRUE(contains(finding_lines(doctor, "switch"), line));
  }
  EXPECT_EQ(read_file("/sys/class/net/wire1/statistics/tx_packets"), "0\n");
}

TEST_F(DoctorSwitch, AHostileNameIsEscapedAndAMissingTlvIsUnknown) {
  start_switch("a\x1b[2J\n\"\xff\xe2\x80\xaez");
  const std::string escaped = R"(a\x1b[2J\x0a"\xff\xe2\x80\xaez)";
  // Without DCBX, it listens to the end.
  const std::string lines = heard("--json --timeout 5");
  EXPECT_TRUE(
      contains(lines, "unknown switch_tlvs wire1: " + escaped + " Ethernet12 announces no"));
  EXPECT_TRUE(contains(lines, "no frame size; could not tell"));
  const std::string text = listen("--timeout 5").text();
  EXPECT_TRUE(contains(text, escaped));
  EXPECT_EQ(text.find_first_of("\x1b\xff"), std::string::npos);
}

TEST_F(DoctorSwitch, HearsEachMemberOfABondButNotThisHost) {
  lay_cable("2");
  must("ip link add bond7 up type bond mode active-backup miimon 100");
  for (const std::string port : {"wire1", "wire2"}) {
    must("ip link set " + port + " down");
    must("ip link set " + port + " master bond7");
  }
  start_switch();
  connect_switch_to("far2");
  manage("wire1, wire2");
  const std::string members = heard("--json --timeout 5");
  EXPECT_TRUE(contains(members, "wire1: leaf7 Ethernet12"));
  EXPECT_TRUE(contains(members, "wire2: leaf7 Ethernet12"));

  // lldpad's frames leave by Ethernet12, and to wire3 they look like its own.
  lay_cable("3");
  must("ip link set wire3 address " +
       split(read_file("/sys/class/net/Ethernet12/address"), '\n').at(0));
  connect_switch_to("far3");
  manage("wire1, wire2, wire3, Ethernet12");
  const std::string lines = heard("--json --timeout 6");
  EXPECT_TRUE(contains(lines, "wire1: leaf7 Ethernet12"));
  EXPECT_TRUE(contains(lines, "unknown switch_heard Ethernet12: could not tell"));
  EXPECT_TRUE(contains(lines, "unknown switch_heard wire3: could not tell"));
}

TEST_F(DoctorSwitch, ASilentSwitchIsNotHealthy) {
  plug("mlx5 vendor=1 netdev=eth1");
  must("ip address add 10.1.0.1/24 dev eth1");
  write_profile("check_interval: 2s\ngroups: {gpu: {nics: eth1, mtu: 9000, rdma: {priority: 5}}}");
  unit::start();
  ASSERT_TRUE(
      eventually([] { return Report(qosd("--doctor --json").out).top("healthy") == "true"; }, 30s));
  EXPECT_EQ(Report(qosd("--doctor --switch --json --timeout 1").out).top("healthy"), "false");
}

TEST_F(DoctorSwitch, SilenceNoPrivilegeAndADownPortAreUnknown) {
  const auto verdict = [](const RunOptions& options) {
    return finding_lines(qosd("--doctor --switch --json --timeout 1", options), "switch");
  };
  const std::string unknown = "unknown switch_heard wire1: could not tell what the switch does: ";
  EXPECT_EQ(verdict({}), unknown + "no LLDP frame in 1 s\n");
  EXPECT_EQ(verdict({.as_nobody = true}),
            unknown + "opening a packet socket: Operation not permitted\n");
  must("ip link set wire1 down");
  EXPECT_EQ(verdict({}), unknown + "the port is down\n");
}

}  // namespace
}  // namespace lab
