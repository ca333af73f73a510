#include <csignal>
#include <cstdlib>
#include <map>
#include <random>

#include "support/applying.hpp"

namespace lab {
namespace {

// A port's firmware, followed through its history.
class Replay {
 public:
  explicit Replay(const Nic& port) : is_generic_(port.text("model") == "generic") {
    for (const std::string& line : split(port.raw_state(), '\n')) {
      const std::string key = line.substr(0, line.find('='));
      if (key == "dscp_map") {
        for (int dscp = 0; dscp < 64; ++dscp) {
          values_[key + "." + std::to_string(dscp)] =
              std::stol(split(line.substr(key.size() + 1), ',').at(static_cast<std::size_t>(dscp)));
        }
      } else if (key == "pfc" || key == "trust_dscp" || key == "cm_tos" || key == "traffic_class") {
        values_[key] = std::stol(line.substr(key.size() + 1));
      }
    }
  }

  void apply(const Change& change) { values_[change.key] = change.value; }

  bool is_lossless() {
    const long dscp =
        (values_["traffic_class"] >= 0 ? values_["traffic_class"] : values_["cm_tos"]) / 4;
    // Only the kernel has a generic port's table, and its profiles here keep to DSCP / 8.
    const long priority = is_generic_ ? dscp / 8 : values_["dscp_map." + std::to_string(dscp)];
    return values_["trust_dscp"] == 1 && priority >= 0 && (values_["pfc"] >> priority & 1) != 0;
  }

 private:
  bool is_generic_;
  std::map<std::string, long> values_{{"trust_dscp", 1}, {"traffic_class", -1}};
};

class RandomMoves : public LabTest, public testing::WithParamInterface<std::string> {
 protected:
  static unsigned from_environment(const char* name, unsigned otherwise) {
    const char* const text = std::getenv(name);
    return text != nullptr ? static_cast<unsigned>(std::stoul(text)) : otherwise;
  }

  std::string random_keys() {
    const std::string priority = std::to_string(1 + random_() % 5);
    const std::vector<std::string> dscps{"", "", ", dscp: 26", ", dscp: 59"};
    return "optional: [ecn, cnp], rdma: {priority: " + priority +
           dscps.at(GetParam() == "generic" ? 0 : random_() % 4) +
           "}, cnp: " + (GetParam() == "ice" ? "keep" : "{priority: 6}");
  }

  // Only a PFC write may begin a lossy spell, and no congestion setting is written during it.
  static void expect_short_lossy_spell(Replay replay, const Nic& port) {
    // bnxt can list one DSCP for RDMA, so the old one goes first.
    const bool must_unmap_first = GetParam() == "bnxt" && port.values_ever_written("pfc").empty();
    for (const Change& change : port.history()) {
      const bool was_lossless = replay.is_lossless();
      replay.apply(change);
      if (was_lossless && !replay.is_lossless() && !must_unmap_first) {
        EXPECT_EQ(change.key, "pfc");
      }
      EXPECT_TRUE(was_lossless ||
                  !(change.key.starts_with("ecn_") || change.key.starts_with("cnp_")))
          << change.key;
    }
  }

  static void kill_at_write(const Nic& port, long write) {
    port.control("set command_ms=8");
    Process once("/usr/sbin/rdma-qosd --once");
    while (port.writes() < write && once.text_so_far().empty()) {
    }
    once.signal(SIGKILL);
    once.wait();
    port.control("heal");
  }

  std::mt19937 random_{from_environment("RDMA_QOS_WALK_SEED", 1)};
};

TEST_P(RandomMoves, APortThatWasLosslessEndsLossless) {
  for (unsigned round = 0; round < 2 * from_environment("RDMA_QOS_WALK_LEGS", 4); ++round) {
    unplug_all();
    const Nic port = plug(GetParam() + " vendor=1 netdev=eth1");
    const std::string before = random_keys();
    const std::string after = random_keys();
    const long step = static_cast<long>(random_() % 6);
    SCOPED_TRACE(testing::Message() << before << "\n"
                                    << after << "\nround " << round << ", step " << step);
    write_profile(profile_with(before));
    ASSERT_TRUE(exits(qosd("--once"), 0));
    const Replay start(port);
    ASSERT_TRUE(Replay(port).is_lossless());
    port.control("clear");

    write_profile(profile_with(after));
    if (round % 4 == 3) {
      kill_at_write(port, step + 1);
    } else if (round % 4 != 0) {
      port.control("refuse count=1 skip=" + std::to_string(step));
    }
    const Outcome outcome = qosd("--once");
    ASSERT_TRUE(Replay(port).is_lossless()) << outcome.text();
    if (round % 4 == 0) {
      EXPECT_TRUE(exits(outcome, 0));
      expect_short_lossy_spell(start, port);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Families, RandomMoves, testing::Values("mlx5", "bnxt", "ice", "generic"),
                         [](const auto& family) { return family.param; });

}  // namespace
}  // namespace lab
