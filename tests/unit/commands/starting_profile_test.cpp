#include <gmock/gmock.h>

#include "commands/list/ports.hpp"

namespace rdma_qos {
namespace {

std::string profile_offered_for(const std::vector<ListedPort>& ports) {
  return port_list_as_json(ports).at("starting_profile").get<std::string>();
}

TEST(StartingProfile, LeavesOutUncabledPortsAndThatOfTheDefaultRoute) {
  EXPECT_EQ(profile_offered_for({{.name = "front0", .link = "up", .has_default_route = true},
                                 {.name = "front1", .link = "no carrier"},
                                 {.name = "front2", .link = "down"},
                                 {.name = "rail1", .link = "up"},
                                 {.name = "rail2", .link = "up"}}),
            R"(# front0 is left out: it has the default route.
# front1 is left out: it has no carrier.
# front2 is left out: it is set down.
groups:
  roce:
    nics: [rail1, rail2]
    expect_nics: 2
    rdma: {priority: 3, dscp: 26}
)");
}

TEST(StartingProfile, KeepsThePortOfTheDefaultRouteIfThereIsNoOther) {
  const std::string profile =
      profile_offered_for({{.name = "eth0", .link = "up", .has_default_route = true},
                           {.name = "eth1", .link = "no carrier"}});
  EXPECT_THAT(profile, testing::HasSubstr("# eth0 is the only choice"));
  EXPECT_THAT(profile, testing::HasSubstr("nics: [eth0]"));
}

TEST(StartingProfile, KeepsEachTunedClassAndGivesANewCardTheFirst) {
  EXPECT_EQ(
      profile_offered_for({{.name = "eth1", .link = "up"},
                           {.name = "eth2", .link = "up", .tuned = Marking{Priority(5), Dscp(41)}},
                           {.name = "eth3", .link = "up", .tuned = Marking{Priority(4)}}}),
      R"(# Group roce keeps the class of eth2. As root, --capture shows all its settings.
# Group roce2 keeps the priority of eth3, and guesses the DSCP. As root, --capture shows all its settings.
groups:
  roce:
    nics: [eth2, eth1]
    expect_nics: 2
    rdma: {priority: 5, dscp: 41}
  roce2:
    nics: [eth3]
    expect_nics: 1
    rdma: {priority: 4, dscp: 34}
)");
}

}  // namespace
}  // namespace rdma_qos
