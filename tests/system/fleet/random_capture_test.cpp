#include <map>
#include <random>

#include "support/applying.hpp"
#include "support/example_host.hpp"

namespace lab {
namespace {

using RandomCaptures = LabTest;

// Tunes eth1 as an operator would, with the usual tools. A driver may refuse any of it.
class Tuner {
 public:
  explicit Tuner(unsigned seed) : random_(seed) {}

  std::string tune(const std::string& family) {
    story_.clear();
    const std::string priority = one_of({"2", "3", "5"});
    const std::string dscp = one_of({"24", "26", "41"});
    const std::string tos = std::to_string(std::stoi(dscp) * 4 + 2);
    const std::string ecn = "/sys/class/net/eth1/ecn/";
    const std::string rest = priority + ":1 6:2";
    maybe("dcb ets set dev eth1 prio-tc all:0 " + rest +
              " tc-tsa all:strict 0:ets 1:ets tc-bw all:0 0:30 1:70",
          family == "bnxt" ? 1 : 3);
    maybe("dcb app add dev eth1 dscp-prio " + dscp + ":" + priority, 1);
    maybe("dcb app add dev eth1 dscp-prio 46:" + one_of({"0", "1"}));
    maybe("dcb pfc set dev eth1 prio-pfc " + priority + ":on");
    maybe("ethtool -A eth1 rx off tx " + one_of({"off", "off", "on"}));
    maybe("ip link set eth1 mtu " + one_of({"4200", "9000"}));
    maybe("d=" + kRdmaCm + "rdma1; mkdir $d; echo " + tos +
          " >$d/ports/1/default_roce_tos; rmdir $d");
    if (family == "mlx5") {
      maybe("dcb ets set dev eth1 prio-tc all:0 " + rest, 3);
      maybe("dcb maxrate set dev eth1 tc-maxrate 1:40Gbit", 3);
      maybe("dcb buffer set dev eth1 buffer-size 0:65536 1:131072 prio-buffer all:0 " + priority +
                ":1",
            3);
      maybe("ethtool --set-tunable eth1 pfc-prevention-tout 300", 3);
      maybe("echo " + one_of({tos, tos, "8"}) + " >/sys/class/infiniband/rdma1/tc/1/traffic_class");
      maybe("echo 0 | tee " + ecn + "roce_" + one_of({"?p", "?p", "np"}) + "/enable/1", 3);
      maybe("echo " + one_of({"40", "56"}) + " >" + ecn + "roce_np/cnp_dscp", 3);
      maybe("echo 9 >" + ecn + "roce_rp/rpg_ai_rate", 3);
      maybe("echo 1 | tee /sys/kernel/debug/mlx5/*/cc_params/np_cnp_prio_mode", 3);
    }
    write_file("/run/tune", story_);
    run("sh /run/tune");
    return story_;
  }

 private:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }
  void maybe(const std::string& command, unsigned one_in = 2) {
    story_ += random_() % one_in == 0 ? command + "\n" : "";
  }

  std::mt19937 random_;
  std::string story_;
};

TEST_F(RandomCaptures, ANewCardBecomesTheSameOrTheDifferenceWasNamed) {
  // For each key of a firmware's state, the setting under which a warning names it.
  const std::map<std::string, std::string> names{{"traffic_class", "force_tos"},
                                                 {"ecn_np", "ecn_"},
                                                 {"ecn_rp", "ecn_"},
                                                 {"cm_tos", "cma_roce_tos"},
                                                 {"rx_pause", "global_pause"},
                                                 {"tx_pause", "global_pause"},
                                                 {"cnp_802p_prio", "cnp_priority"},
                                                 {"prio_tc", "traffic_classes"},
                                                 {"tc_share", "traffic_classes"},
                                                 {"tc_tsa", "traffic_classes"},
                                                 {"tc_group", "traffic_classes"},
                                                 {"prio_buffer", "buffers"},
                                                 {"buffer_size", "buffers"}};
  const char* const seed = std::getenv("RDMA_QOS_WALK_SEED");
  const char* const legs = std::getenv("RDMA_QOS_WALK_LEGS");
  Tuner tuner(seed != nullptr ? static_cast<unsigned>(std::stoul(seed)) : 1);
  for (size_t round = 0; round < 2 * (legs != nullptr ? std::stoul(legs) : 4); ++round) {
    const std::string family = std::array{"mlx5", "bnxt", "mlx5", "ice"}[round % 4];
    const std::string card = family + " vendor=1 netdev=eth1 rdma=rdma1";
    const auto state_of = [](const Nic& nic) {
      return split(settings_of(nic) + "mtu=" + read_file("/sys/class/net/eth1/mtu"), '\n');
    };
    unplug_all();
    const Nic tuned = plug(card);
    const std::string story = tuner.tune(family);
    const std::vector<std::string> before = state_of(tuned);
    const Outcome captured = qosd("--capture");
    SCOPED_TRACE(testing::Message() << card << "\n" << story << captured.text());
    ASSERT_TRUE(exits(captured, 0));

    unplug_all();
    const Nic fresh = plug(card);
    write_profile(captured.out);
    EXPECT_TRUE(exits(qosd("--once"), 0));
    const std::vector<std::string> after = state_of(fresh);
    for (const std::string& line : before) {
      const std::string key = line.substr(0, line.find('='));
      const auto now = std::ranges::find_if(
          after, [&](const std::string& other) { return other.starts_with(key + "="); });
      EXPECT_TRUE((now != after.end() && *now == line) ||
                  contains(captured.err, " " + (names.contains(key) ? names.at(key) : key)))
          << line << " became " << (now != after.end() ? *now : "nothing");
    }
  }
}

}  // namespace
}  // namespace lab
