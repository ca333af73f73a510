#include "support/example_host.hpp"

namespace lab {
namespace {

class SourceRouting : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    for (const std::string number : {"1", "2", "3"}) {
      plug("mlx5 vendor=1 netdev=eth" + number);
    }
    ip("address add 192.0.2.1/24 dev eth1\naddress add 192.0.2.2/24 dev eth2\naddress add "
       "198.51.100.3/24 dev eth3");
    use_profile("true");
  }

  // Rules outlive their interfaces.
  void TearDown() override {
    LabTest::TearDown();
    unit::systemctl("stop");
    ip("rule flush\nrule add pref 32766 lookup main\nrule add pref 32767 lookup default");
    write_file("/proc/sys/net/ipv4/conf/all/rp_filter", "0");
  }

  static void ip(const std::string& commands) {
    write_file("/run/routing.batch", commands + "\n");
    must("ip -batch /run/routing.batch");
  }

  static void use_profile(const std::string& value) {
    write_profile(kNoPeriodicCheck + "groups: {gpu: {nics: 'eth*', source_routing: " + value +
                  ", rdma: {priority: 5}}}");
  }

  static testing::AssertionResult leaves_by(const std::string& address, const std::string& link) {
    return eventually([&] {
      return contains(must("ip route get 192.0.2.99 from " + address), "dev " + link + " table");
    });
  }

  static std::string ours() {
    std::string lines = must("ip route list table all proto 213");
    for (const std::string& rule : split(must("ip rule"), '\n')) {
      lines += rule.find("proto 213") != std::string::npos ? rule + "\n" : "";
    }
    return lines;
  }
  static std::string sysctl(const std::string& name) {
    return read_file("/proc/sys/net/ipv4/conf/" + name);
  }
  static bool doctor_finds(const std::string& check) {
    return contains(qosd("--doctor --json").out, "\"" + check + "\"");
  }
};

TEST_F(SourceRouting, OnlyPortsThatShareASubnetGetItAndOnlyOnce) {
  EXPECT_TRUE(contains(qosd("--dry-run").out, "eth2: would add the rule from 192.0.2.2"));
  EXPECT_EQ(Report(qosd("--query --json").out).setting("eth2", "source_routing", "status"),
            "drift");
  EXPECT_EQ(ours(), "");

  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(leaves_by("192.0.2.1", "eth1"));
  EXPECT_TRUE(leaves_by("192.0.2.2", "eth2"));
  EXPECT_EQ(sysctl("eth2/arp_ignore") + sysctl("eth2/arp_announce") + sysctl("eth2/rp_filter"),
            "1\n2\n2\n");
  EXPECT_EQ(sysctl("eth3/arp_ignore"), "0\n");
  EXPECT_FALSE(contains(ours(), "198.51.100"));
  EXPECT_EQ(Report(qosd("--once --json").out).top("changed"), "false");
}

TEST_F(SourceRouting, TheDaemonFollowsAddressesAndLinksAndRemovesOnlyItsOwn) {
  ip("rule add pref 4791 from 198.51.100.3 lookup 77\nroute add 198.51.100.0/24 dev eth3 table 77");
  unit::start();
  ASSERT_TRUE(leaves_by("192.0.2.2", "eth2"));

  // Going down takes the route away without a word.
  ip("link set eth2 down");
  ASSERT_TRUE(goes_quiet(400ms));
  ip("link set eth2 up");
  EXPECT_TRUE(leaves_by("192.0.2.2", "eth2"));

  ip("address delete 192.0.2.2/24 dev eth2\naddress add 192.0.2.7/24 dev eth2");
  EXPECT_TRUE(leaves_by("192.0.2.7", "eth2"));
  EXPECT_TRUE(eventually([] { return !contains(ours(), "192.0.2.2 "); }));

  ip("address flush dev eth2");
  EXPECT_TRUE(eventually([] { return ours().empty(); })) << "eth1 shares nothing now";

  ip("address add 192.0.2.2/24 dev eth2");
  ASSERT_TRUE(leaves_by("192.0.2.1", "eth1"));
  use_profile("false");
  unit::systemctl("reload");
  EXPECT_TRUE(eventually([] { return ours().empty(); }));
  EXPECT_TRUE(contains(must("ip rule"), "lookup 77"));
  EXPECT_TRUE(contains(must("ip route list table 77"), "eth3"));
}

TEST_F(SourceRouting, ARuleThatKeepsBeingDeletedIsAlwaysAddedAgain) {
  unit::start();
  for (int round = 0; round < 6; ++round) {
    ASSERT_TRUE(leaves_by("192.0.2.2", "eth2")) << round;
    ASSERT_TRUE(goes_quiet(200ms));
    ip("rule delete from 192.0.2.2");
  }
  EXPECT_TRUE(leaves_by("192.0.2.2", "eth2"));
  EXPECT_TRUE(contains(qosd("--query --json").out, "keeps changing source_routing"));
}

TEST_F(SourceRouting, SomeoneElsesTableIsNotWrittenTo) {
  const std::string table =
      std::to_string(4791000 + std::stoi(read_file("/sys/class/net/eth2/ifindex")));
  ip("route add 203.0.113.0/24 dev eth2 table " + table);
  EXPECT_EQ(Report(qosd("--once --json").out).setting("eth2", "source_routing", "status"),
            "failed");
  EXPECT_FALSE(contains(ours(), table));
}

TEST_F(SourceRouting, ARefusalKeepsTheKernelsReason) {
  const Outcome once = run("setpriv --bounding-set=-net_admin /usr/sbin/rdma-qosd --once --json");
  EXPECT_TRUE(contains(Report(once.out).setting("eth2", "source_routing", "reason"),
                       "the kernel refused: Operation not permitted"));
}

TEST_F(SourceRouting, TheDoctorsCommandsCureWhatItFinds) {
  use_profile("false");
  write_file("/proc/sys/net/ipv4/conf/all/rp_filter", "1");
  const std::string json = qosd("--doctor --json").out;
  EXPECT_TRUE(contains(json, "from 192.0.2.2 to 192.0.2.0/24 would leave by eth1"));
  EXPECT_TRUE(contains(json, "in effect rp_filter is 1"));
  EXPECT_TRUE(contains(json, "\"arp_flux\""));
  EXPECT_FALSE(contains(json, "198.51.100"));

  const std::string marker = "in the group, or run: ";
  std::string script;
  for (size_t at = json.find(marker); at != std::string::npos; at = json.find(marker, at + 1)) {
    script += json.substr(at + marker.size(), json.find('"', at) - at - marker.size()) + "\n";
  }
  write_file("/run/cure", script);
  must("sh -e /run/cure");
  for (const char* check : {"source_route", "arp_flux", "rp_filter"}) {
    EXPECT_FALSE(doctor_finds(check)) << check;
  }
}

TEST_F(SourceRouting, RailsInVrfsOfTheirOwnShareNothing) {
  must("modprobe vrf");
  ASSERT_TRUE(exits(qosd("--once"), 0));
  ip("link add rail1 up type vrf table 101\nlink add rail2 up type vrf table 102\n"
     "link set eth1 master rail1\nlink set eth2 master rail2");
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_EQ(ours(), "");
  write_file("/proc/sys/net/ipv4/conf/eth2/arp_ignore", "0");
  EXPECT_FALSE(doctor_finds("source_route"));
  EXPECT_FALSE(doctor_finds("arp_flux"));

  // In one VRF they share the subnet again, and a rule of ours could not help.
  ip("link set eth2 master rail1");
  EXPECT_TRUE(doctor_finds("arp_flux"));
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_EQ(ours(), "");
  EXPECT_EQ(sysctl("eth2/arp_ignore"), "1\n");
  const std::string json = qosd("--doctor --json").out;
  EXPECT_TRUE(contains(json, "from 192.0.2.2 to 192.0.2.0/24 would leave by eth1"));
  EXPECT_TRUE(contains(json, "give each port a VRF of its own"));
  ip("link delete rail1\nlink delete rail2");
}

TEST_F(SourceRouting, TheDoctorAcceptsArpFilterAndAsksTheKernelAboutRuleOrder) {
  ASSERT_TRUE(exits(qosd("--once"), 0));
  write_file("/proc/sys/net/ipv4/conf/eth2/arp_ignore", "0");
  EXPECT_TRUE(doctor_finds("arp_flux"));
  write_file("/proc/sys/net/ipv4/conf/eth2/arp_filter", "1");
  EXPECT_FALSE(doctor_finds("arp_flux"));
  EXPECT_FALSE(doctor_finds("source_route"));
  ip("rule add pref 2000 lookup main");
  EXPECT_TRUE(doctor_finds("source_route"));
}

}  // namespace
}  // namespace lab
