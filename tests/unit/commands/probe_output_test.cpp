#include <gmock/gmock.h>

#include "commands/probe/report.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;

ProbeDirection sound_direction(std::uint64_t datagrams = 2048) {
  return {.from = "192.0.2.1",
          .to = "192.0.2.2",
          .sender = {.tos = Tos(106), .forced = true, .wanted = {Dscp(26), Priority(3)}},
          .receiver = {.wanted = {.priority = Priority(3)}},
          .survey = {.dscp = Dscp(26), .mtu = 4096, .passing_size = 4096, .datagrams = datagrams}};
}

TEST(ProbeOutput, NamesThePrioritiesThatMovedAndTellsNoneFromUnavailable) {
  ProbeDirection direction = sound_direction();
  direction.sender.priorities.packets.sent = {2, 0, 0, 500};
  direction.receiver.priorities.packets.received = {502, 0, 0, 0};
  direction.receiver.priorities.pauses.sent = {0};
  const PortProbe port{.meetings = {{.outbound = direction}}};
  EXPECT_EQ(
      pair_text(port, Pen(false), false),
      "192.0.2.1 -> 192.0.2.2: ok: DSCP 26 and MTU 4096 on 128 flows, 0 of 2048 datagrams lost\n");
  for (const char* line :
       {"class             DSCP 26 (ToS 106, forced by the driver)\n",
        "class of replies  DSCP 0 (ToS 0)\n",
        "packets sent      2 on priority 0, 500 on priority 3\n",
        "packets received  502 on priority 0; that host's profile has RDMA on priority 3\n",
        "pauses to sender  unavailable\n", "receiver's pauses none\n", "round trip        p50"}) {
    EXPECT_THAT(pair_text(port, Pen(false), true), HasSubstr(line));
  }
}

TEST(ProbeOutput, SoundHostsPrintTheSameAndAPortsOwnFaultIsSaidOnce) {
  const Meeting sound{"b", "192.0.2.2", sound_direction(), sound_direction(9000)};
  const Meeting dead{.peer = "c\x1b", .address = "192.0.2.3", .error = "timed out"};
  const auto text = [](const char* nic, const std::vector<Meeting>& meetings) {
    return rack_text({{.nic = nic, .meetings = meetings}}, Pen(false), false);
  };
  EXPECT_EQ(text("eth1", {sound, sound}), "OK 1 port, no finding\n");
  EXPECT_EQ(text("eth2", {sound, sound, sound}), "OK 1 port, no finding\n");
  EXPECT_EQ(text("eth1", {sound, dead}),
            "WARN eth1: with c\\x1b (192.0.2.3), timed out\nOK 1 port, none at fault\n");
  EXPECT_EQ(text("eth1", {dead, dead}),
            "FAIL eth1: with c\\x1b (192.0.2.3), timed out\n"
            "FAIL this port has findings with every partner: eth1\n");
}

// "lossless ecn pfc", and then the findings with the first sender.
std::string proved_by(const std::vector<Load>& loads) {
  const Congestion congestion{loads};
  const Json json = rack_as_json(
      {{.meetings = {{.inbound_load = {{congestion, loads.at(0)}}}}, .congestion = congestion}});
  std::string text;
  for (const char* claim : {"lossless", "ecn", "pfc"}) {
    text += json["ports"][0]["congestion"][claim].get<std::string>() + " ";
  }
  for (const Json& finding : json["findings"]) {
    text += finding["check"].get<std::string>() + " ";
  }
  return text;
}

TEST(ProbeCongestion, ClaimsNoMoreThanItSaw) {
  const Load calm{.datagrams = 1000, .pauses = 0};
  const Load marked{.datagrams = 1000, .marked = 9, .pauses = 0};
  const Load paused{.datagrams = 1000, .pauses = 5};
  const Load lossy{.datagrams = 1000, .lost = 50, .pauses = 0};
  const Load uncounted{.datagrams = 1000, .lost = 50};
  const Load overrun{.datagrams = 1000, .lost = 50, .marked = 9, .pauses = 5};
  const Load unlucky{.datagrams = 1000, .lost = 1, .marked = 9, .pauses = 5};
  EXPECT_EQ(proved_by({calm, calm}), "unproven unproven unproven ");
  EXPECT_EQ(proved_by({marked, calm}), "unproven proved unproven ");
  EXPECT_EQ(proved_by({marked, paused}), "proved proved proved ");
  EXPECT_EQ(proved_by({paused, paused}), "proved disproved proved no_ecn_marks ");
  EXPECT_EQ(proved_by({lossy, lossy}), "disproved disproved disproved lossy_queue no_ecn_marks ");
  EXPECT_EQ(proved_by({uncounted}), "disproved disproved unproven lossy_queue no_ecn_marks ");
  EXPECT_EQ(proved_by({overrun, calm}), "disproved proved unproven lossy_queue ");
  EXPECT_EQ(proved_by({unlucky, paused}), "unproven proved unproven ");
  EXPECT_EQ(proved_by({calm, lossy, calm}), "disproved unproven disproved ")
      << "another sender's fault";
  EXPECT_EQ(proved_by({calm, lossy, lossy}),
            "disproved disproved disproved lossy_queue no_ecn_marks ");
  const Load as_meant{.wanted = {.ecn = false, .pfc = false}, .datagrams = 1000, .lost = 50};
  EXPECT_EQ(proved_by({as_meant, as_meant}), "disproved disproved unproven ");
}

}  // namespace
}  // namespace rdma_qos
