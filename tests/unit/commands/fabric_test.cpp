#include <gmock/gmock.h>

#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;

LoadedProfile group_with(const std::string& keys) {
  return parse_profile("groups: {gpu: {<<: {rdma: {priority: 5}}, nics: all, " + keys + "}}", "f",
                       dcqcn_tables());
}

std::string fabric_for(const std::string& keys, bool json = false) {
  testing::internal::CaptureStdout();
  EXPECT_EQ(fabric_command({.json = json}, group_with(keys).profile.value()), ExitCode::kOk);
  return testing::internal::GetCapturedStdout();
}

TEST(Fabric, TheSheetHasAllThatASwitchNeeds) {
  EXPECT_EQ(fabric_for("rdma: {dscp: 24}, mtu: 9000"),
            R"(Group gpu (all): each switch port on the path needs
  Trust    DSCP, and no rewriting of it
  RDMA     DSCP 24 to priority 3
  CNP      DSCP 48 to priority 6, in a strict-priority queue
  PFC      on, both ways, for priority 3 only; global pause off
  ECN      mark in the queue of priority 3, before it pauses or drops
  MTU      9000, so frames of 9022 bytes
  Presets  lossless under Cumulus Linux (roce mode lossless), Cisco NX-OS (design guide)
)");
  EXPECT_THAT(fabric_for(""), HasSubstr("Presets  none matches"));
}

TEST(Fabric, APresetMatchesOnlyItsDscpOnItsPriorityWithPfc) {
  for (const auto& [keys, count] : {std::pair{"", 0U},
                                    {"rdma: {dscp: 26}", 3U},
                                    {"rdma: {dscp: 4, priority: 4}", 1U},
                                    {"rdma: {dscp: 26, priority: 5}", 0U},
                                    {"rdma: {dscp: 26}, pfc: off", 0U},
                                    {"rdma: {dscp: 26}, trust: pcp", 0U}}) {
    EXPECT_EQ(Json::parse(fabric_for(keys, true))["groups"][0]["presets"].size(), count) << keys;
  }
}

TEST(Fabric, ATosThatLooksLikeADscpIsQuestioned) {
  EXPECT_THAT(group_with("rdma: {tos: 26}").diagnostics.at(0).message,
              HasSubstr("rdma.tos 26 is DSCP 6; did you mean dscp: 26"));
  for (const char* meant : {"{tos: 106}", "{tos: 26, dscp: 6}", "{tos: 32, priority: 1}"}) {
    EXPECT_THAT(group_with(std::string("rdma: ") + meant).diagnostics, testing::IsEmpty()) << meant;
  }
}

}  // namespace
}  // namespace rdma_qos
