#include <fstream>
#include <random>

#include <gmock/gmock.h>

#include "../../fuzz/lldp_property.hpp"
#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

using LldpFrame = std::vector<std::byte>;

/// One of the fuzzer's seeds, with some of its hex replaced.
LldpFrame lldp_seed(const std::string& name, const std::string& from = "",
                    const std::string& to = "") {
  std::ifstream seeds(SOURCE_DIR "/tests/fuzz/lldp_seeds.txt");
  std::string line;
  while (std::getline(seeds, line) && !line.starts_with(name)) {
  }
  line.replace(line.find(from), from.size(), to);
  const std::string hex = join(split(line.substr(name.size()), " "), "");
  LldpFrame frame;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    frame.push_back(static_cast<std::byte>(std::stoi(hex.substr(i, 2), nullptr, 16)));
  }
  return frame;
}

/// "check level seen" for each finding about a host with RDMA on priority 5.
std::string lldp_verdict(const LldpFrame& frame, unsigned mtu = 9000) {
  const Desired desired{.values = {{Setting::kPfc, PrioritySet{Priority(5)}}},
                        .rdma = TrafficMarking{Priority(5), Dscp(40)}};
  const std::array levels{"advice", "unknown", "warning", "error"};
  std::string text;
  for (const Finding& each : compare_with_switch("eth1", desired, mtu, parse_lldp(frame).value())) {
    text +=
        each.check + " " + levels.at(static_cast<std::size_t>(each.level)) + " " + each.seen + "\n";
  }
  return text;
}

TEST(Lldp, ReadsIeeeTlvs) {
  EXPECT_EQ(lldp_verdict(lldp_seed("ieee")),
            "switch_agrees advice leaf7 Et1 agrees on PFC (priority 5), ETS (5 at 70%), RoCE v2 "
            "(priority 5), DSCP 40 (priority 5), frame size (9216 for MTU 9000)\n");
}

TEST(Lldp, ReadsCeeFeatures) {
  const Announcement heard = parse_lldp(lldp_seed("cee")).value();
  EXPECT_EQ(heard.system, "02:00:00:00:00:01");
  EXPECT_EQ(heard.port, "02:00:00:00:00:02");
  EXPECT_EQ(heard.pfc, PrioritySet{Priority(5)});
  EXPECT_EQ(heard.classes, (TrafficClasses{{PrioritySet::from_mask(0x9f), 30},
                                           {PrioritySet{Priority(5)}, 70},
                                           {PrioritySet{Priority(6)}}}));
  EXPECT_EQ(heard.applications, (std::vector<AppEntry>{{AppEntry::Selector::kUdpPort, 4791, 5}}));
  EXPECT_EQ(parse_lldp(lldp_seed("cee", "0606 00008000", "0606 00000000")).value().pfc,
            PrioritySet());
}

TEST(Lldp, APortThatIsANumberGoesByItsDescription) {
  const std::string description = " 0602 0078 0809 65742d302f302f3132";
  const auto port_with = [&](const std::string& id) {
    return parse_lldp(lldp_seed("ieee", "0404 05457431 0602 0078", id + description)).value().port;
  };
  EXPECT_EQ(port_with("0404 07353331"), "et-0/0/12");
  EXPECT_EQ(port_with("0404 05457431"), "Et1");
}

TEST(Lldp, IeeeWinsOverCee) {
  EXPECT_EQ(parse_lldp(lldp_seed("cee", "fe37", "fe06 0080c20b 0808 fe37")).value().pfc,
            PrioritySet{Priority(3)});
}

TEST(Lldp, RefusesWhatIsMalformedOrLeaving) {
  EXPECT_FALSE(parse_lldp(lldp_seed("ieee", "88cc", "0800")));
  EXPECT_FALSE(parse_lldp(lldp_seed("ieee", "0602 0078", "0602 0000")));
  EXPECT_FALSE(parse_lldp(lldp_seed("ieee", "0602 0078", "")));
  EXPECT_FALSE(parse_lldp(lldp_seed("ieee", "fe06 00120f04", "ffff 00120f04")));
  EXPECT_FALSE(parse_lldp(lldp_seed("ieee", "fe06 0080c20b 0820", "fe05 0080c20b 08")).value().pfc);
}

TEST(Lldp, CutsAndEscapesText) {
  const LldpFrame frame = lldp_seed("ieee", "0a05 6c65616637", "0a64 1b" + std::string(198, '4'));
  EXPECT_EQ(parse_lldp(frame).value().system, "\\x1b" + std::string(63, 'D') + "...");
}

TEST(Lldp, JudgesByTheHarm) {
  using testing::StartsWith;
  EXPECT_THAT(lldp_verdict(lldp_seed("ieee", "0820", "0828")), StartsWith("switch_pfc warning"));
  EXPECT_THAT(lldp_verdict(lldp_seed("ieee", "0820", "0800")), StartsWith("switch_pfc error"));
  EXPECT_THAT(lldp_verdict(lldp_seed("ieee", "1e46", "6400")),
              StartsWith("switch_ets warning leaf7 Et1 gives 0%"));
  EXPECT_THAT(lldp_verdict(lldp_seed("ieee", "00000120", "00001120")),
              StartsWith("switch_ets warning leaf7 Et1 puts lossless priority 5 in one class"));
  EXPECT_THAT(lldp_verdict(lldp_seed("ieee"), 9202), StartsWith("switch_agrees"));
  EXPECT_THAT(lldp_verdict(lldp_seed("ieee"), 9216), StartsWith("switch_frame_size unknown"));
  EXPECT_THAT(lldp_verdict(lldp_seed("ieee"), 9217), StartsWith("switch_frame_size error"));
}

TEST(Lldp, ASwitchThatListsAnotherDscpAsLosslessIsNamed) {
  const auto level_for = [](unsigned dscp, unsigned priority) {
    const Announcement heard{.pfc = PrioritySet{Priority(3)},
                             .applications = {AppEntry::for_dscp(Dscp(26), Priority(3))}};
    const FindingList findings = compare_with_switch(
        "eth1", {.rdma = TrafficMarking{Priority(priority), Dscp(dscp)}}, 0, heard);
    const auto found = std::ranges::find(findings, "switch_dscp", &Finding::check);
    return found != findings.end() ? name_of(found->level) : "";
  };
  EXPECT_EQ(level_for(40, 3), "error");
  EXPECT_EQ(level_for(24, 3), "warning");
  EXPECT_EQ(level_for(26, 3), "");
}

TEST(Lldp, SurvivesMutations) {
  std::mt19937 random(1);  // A failure must repeat.
  for (const char* name : {"ieee", "cee"}) {
    const LldpFrame seed = lldp_seed(name);
    int parsed = 0;
    for (int round = 0; round < 3000; ++round) {
      LldpFrame frame = seed;
      for (int change = 0; change <= round % 4; ++change) {
        frame[random() % frame.size()] = static_cast<std::byte>(random());
      }
      frame.resize(round % 5 == 0 ? random() % frame.size() : frame.size());
      ASSERT_TRUE(yields_only_safe_text(frame)) << name << " round " << round;
      parsed += parse_lldp(frame) ? 1 : 0;
    }
    EXPECT_GT(parsed, 1000);
  }
}

}  // namespace
}  // namespace rdma_qos
