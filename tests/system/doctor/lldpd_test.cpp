// --doctor --switch beside Debian's lldpd, on the forms in which switches name themselves.
#include <arpa/inet.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "finding_lines.hpp"
#include "support/lab_test.hpp"

namespace lab {
namespace {

using namespace std::string_literals;
using BesideLldpd = LabTest;

std::string tlv(unsigned type, const std::string& value) {
  return std::string{static_cast<char>(type << 1U), static_cast<char>(value.size())} + value;
}

struct Neighbour {
  // The last byte of the destination, and a VLAN tag if there is one.
  char address;
  std::string tag;
  std::string chassis;
  std::string port;
  std::string rest;
  // As both programs should print them.
  std::string system_name;
  std::string port_name;

  void announce_on(const std::string& link) const {
    std::string frame = "\x01\x80\xc2\0\0"s + address + "\x02\x11\x22\x33\x44\x55" + tag +
                        "\x88\xcc" + tlv(1, chassis) + tlv(2, port) + tlv(3, "\0\x78"s) + rest +
                        "\0\0"s;
    frame.resize(std::max<size_t>(frame.size(), 60));
    const int raw = checked(socket(AF_PACKET, SOCK_RAW, 0), "a packet socket");
    const sockaddr_ll to{.sll_family = AF_PACKET,
                         .sll_ifindex = static_cast<int>(if_nametoindex(link.c_str()))};
    const ssize_t sent = sendto(raw, frame.data(), frame.size(), 0,
                                reinterpret_cast<const sockaddr*>(&to), sizeof(to));
    close(raw);
    checked(static_cast<int>(sent), "sending on " + link);
  }
};

using TwoLldpSenders = LabTest;

TEST_F(TwoLldpSenders, TheSwitchCountsWhicheverSendsFirst) {
  must("ip link add wire1 up type veth peer name far1");
  must("ip link set far1 up");
  write_profile(
      "groups: {g: {nics: wire1, optional: [trust, dscp_map, pfc], rdma: {priority: 5}}}");
  const auto sender = [](const std::string& name, const std::string& rest) {
    return Neighbour{0x0e, "", "\x07" + name, "\x05p1", rest};
  };
  // The first sends ten times as often.
  const auto verdict = [](const Neighbour& first, const Neighbour& second) {
    Process doctor("/usr/sbin/rdma-qosd --doctor --switch --json --timeout 3");
    int turn = 0;
    EXPECT_TRUE(eventually(
        [&] {
          (++turn % 10 == 0 ? second : first).announce_on("far1");
          pause_for(50ms);
          return !doctor.text_so_far().empty();
        },
        30s));
    return finding_lines(doctor.wait(), "switch");
  };
  const std::string pfc = "\0\x80\xc2\x0b"s;
  const Neighbour leaf = sender("leaf7", tlv(127, pfc + "\x08\x10"));
  const Neighbour willing_card = sender("nic", tlv(127, pfc + "\x88\x20"));
  for (const Neighbour& card : {sender("nic", ""), willing_card}) {
    EXPECT_TRUE(contains(verdict(card, leaf), "switch_pfc wire1: leaf7 p1 pauses priority 4"));
  }
  EXPECT_EQ(verdict(willing_card, sender("leaf7", "")),
            "unknown switch_heard wire1: could not tell what the switch does: any of these may be "
            "the switch: leaf7 p1, nic p1\n");
}

TEST_F(BesideLldpd, WhatItHearsAndNamesWeDoToo) {
  if (!std::ifstream("/usr/sbin/lldpcli") && exists("/usr/sbin/lldpcli")) {
    GTEST_SKIP() << "only root and the group adm can read lldpcli; start the lab as one of them";
  }
  const std::string mac = "\x04\x02\xaa\xbb\xcc\xdd\xee";
  const std::string named = tlv(5, "leaf7");
  const std::vector<Neighbour> neighbours{
      {0x0e, "", mac, "\x05swp1", "", "02:aa:bb:cc:dd:ee", "swp1"},
      {0x0e, "", mac, "\x07"s + "531", tlv(4, "et-0/0/12") + named, "leaf7", "et-0/0/12"},
      {0x0e, "", mac, "\x03\x02\x01\x02\x03\x04\x05", tlv(4, "swp3") + named, "leaf7", "swp3"},
      {0x0e, "", "\x05\x01\xc0\0\x02\x07"s, "\x01uplink", "", "192.0.2.7", "uplink"},
      {0x0e, "", "\x05\x02\x20\x01\x0d\xb8" + std::string(11, 0) + "\x07", "\x05swp5", "",
       "2001:db8::7", "swp5"},
      {0x0e, "", "\x07spine", "\x05swp6", tlv(127, "\0\0\x0c\x01x"s) + tlv(9, "?"), "spine",
       "swp6"},
      {0x03, "", mac, "\x05swp7", named, "leaf7", "swp7"},
      {0x00, "", mac, "\x05swp8", named, "leaf7", "swp8"},
      {0x0e, "\x81\0\0\x64"s, mac, "\x05swp9", named, "leaf7", "swp9"}};
  std::string nics;
  for (size_t index = 0; index < neighbours.size(); ++index) {
    const std::string number = std::to_string(index);
    must(("ip link add wire" + number + " up type veth peer name far").append(number));
    must("ip link set far" + number + " up");
    nics += "wire" + number + ", ";
  }
  write_profile("groups: {g: {nics: [" + nics +
                "], optional: [trust, dscp_map, pfc], rdma: {priority: 5}}}");
  const Process lldpd("/usr/sbin/lldpd -d -r -I wire* -u /run/lldpd.socket");
  const auto announce = [&] {
    for (size_t index = 0; index < neighbours.size(); ++index) {
      neighbours[index].announce_on("far" + std::to_string(index));
    }
    pause_for(300ms);
  };
  Process doctor("/usr/sbin/rdma-qosd --doctor --switch --json --timeout 3");
  ASSERT_TRUE(eventually([&] {
    announce();
    return !doctor.text_so_far().empty();
  }));
  const std::string ours = finding_lines(doctor.wait(), "switch_tlvs");
  for (size_t index = 0; index < neighbours.size(); ++index) {
    const std::string wire = "wire" + std::to_string(index);
    const Neighbour& neighbour = neighbours[index];
    std::string theirs;
    EXPECT_TRUE(eventually([&] {
      theirs = run("lldpcli -u /run/lldpd.socket -f keyvalue show neighbors ports " + wire).out;
      return !theirs.empty() || (announce(), false);
    })) << wire;
    EXPECT_TRUE(contains(theirs, "=" + neighbour.system_name + "\n"));
    EXPECT_TRUE(contains(theirs, "=" + neighbour.port_name + "\n"));
    EXPECT_TRUE(
        contains(ours, wire + ": " + neighbour.system_name + " " + neighbour.port_name + " "));
  }
  lldpd.signal(SIGTERM);
}

}  // namespace
}  // namespace lab
