#include <cstdlib>
#include <random>
#include "support/applying.hpp"

namespace lab {
namespace {

using RandomProfiles = LabTest;

class ProfileMaker {
 public:
  explicit ProfileMaker(unsigned seed) : random_(seed) {}

  // The keys of a group that this family can have.
  std::string keys_for(const std::string& family) {
    const std::string rdma = one_of({"1", "2", "3", "4", "5"});
    const std::string cnp = one_of({"6", "7"});
    std::string keys =
        "rdma: {priority: " + rdma + one_of({"", ", dscp: 26", ", tos: 106", ", dscp: 59"}) + "}";
    keys += ", cnp: " +
            (family == "ice" ? "keep" : "{priority: " + cnp + one_of({"", ", dscp: 49"}) + "}");
    // Under PCP trust, ice can have only the priority that the ToS gives.
    keys += one_of({"", "", ", dscp_map: {46: 0}", family == "ice" ? "" : ", trust: pcp"});
    keys += one_of({"", "", ", pfc: off"});
    keys += one_of({"", ", ecn: all", ", ecn: off"});
    keys += one_of({"", ", mtu: 9000", ", mtu: 4200"});
    keys += one_of({"", ", roce_mode: v1", ", force_tos: false"});
    if (family == "mlx5") {
      keys += one_of({"", ", cable_length: 30", ", pfc_storm_timeout: 500ms",
                      ", dcqcn: {mlx5: {rp_ai_rate: 9}}"});
      keys +=
          one_of({"", ", traffic_classes: [{share: 30}, {priorities: " + rdma + ", share: 70}]"});
      keys += one_of({"", ", buffers: [{size: 96KiB}, {priorities: " + rdma + ", size: 128KiB}]"});
    }
    return keys;
  }

 private:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::mt19937 random_;
};

TEST_F(RandomProfiles, ASecondPassWritesNothingAndRestoreUndoesThemAll) {
  const char* const seed = std::getenv("RDMA_QOS_WALK_SEED");
  ProfileMaker maker(seed != nullptr ? static_cast<unsigned>(std::stoul(seed)) : 1);
  for (const std::string family : {"mlx5", "bnxt", "ice", "generic"}) {
    unplug_all();
    const Nic port = plug(family + " vendor=1 netdev=eth1");
    const std::string before = settings_of(port);
    std::string story = family;
    for (int round = 0; round < 4; ++round) {
      const std::string keys = maker.keys_for(family);
      story += "\n" + keys;
      write_profile(profile_with(keys + ", optional: [ecn, cnp]"));
      ASSERT_TRUE(exits(qosd("--once"), 0)) << story;
      const long writes = port.writes();
      ASSERT_TRUE(exits(qosd("--once"), 0)) << story;
      ASSERT_EQ(port.writes(), writes) << story;
    }
    EXPECT_TRUE(exits(qosd("--restore"), 0)) << story;
    EXPECT_EQ(settings_of(port), before) << story;
  }
}

}  // namespace

}  // namespace lab
