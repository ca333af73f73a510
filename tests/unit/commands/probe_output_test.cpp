#include <gmock/gmock.h>

#include "commands/probe/report.hpp"

namespace rdma_qos {
namespace {

TEST(ProbeOutput, NamesThePrioritiesThatMovedAndTellsNoneFromUnavailable) {
  ProbeDirection direction{.sender = {.tos = Tos(106),
                                      .forced = true,
                                      .wanted_dscp = Dscp(26),
                                      .wanted_priority = Priority(3)},
                           .receiver = {.wanted_priority = Priority(3)}};
  direction.sender.priorities.packets.sent = {2, 0, 0, 500};
  direction.receiver.priorities.packets.received = {502, 0, 0, 0};
  direction.receiver.priorities.pauses.sent = {0};
  const std::string text = probe_text({.outbound = direction}, Pen(false));
  for (const char* line :
       {"class             DSCP 26 (ToS 106, forced by the driver)\n",
        "class of replies  DSCP 0 (ToS 0)\n",
        "packets sent      2 on priority 0, 500 on priority 3\n",
        "packets received  502 on priority 0; that host's profile has RDMA on priority 3\n",
        "pauses to sender  unavailable\n", "receiver's pauses none\n"}) {
    EXPECT_THAT(text, testing::HasSubstr(line));
  }
}

}  // namespace
}  // namespace rdma_qos
