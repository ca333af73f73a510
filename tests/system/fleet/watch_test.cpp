// --watch, through a pipe and in a real terminal.
#include <utility>

#include "support/example_host.hpp"

namespace lab {
namespace {

/// 80 Gbit/s in priority 5 and 8 Mbit/s outside it, each way.
Nic plug_busy_port(int number) {
  const std::string suffix = std::to_string(number);
  return plug("mlx5 netdev=eth" + suffix + " rdma=mlx5_" + suffix +
              " pfc=0x20 counters_run=1 rx_prio_bytes.5=10000000000 tx_prio_bytes.5=10000000000"
              " rx_prio_bytes.0=1000000 tx_prio_bytes.0=1000000 rx_prio_pause.5=20");
}

double rate_in(const std::string& json, const std::string& key) {
  return std::stod(json.substr(json.find('"' + key + "\":") + key.size() + 3));
}

class Watch : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    write_profile("groups: {gpu: {nics: ['eth*'], rdma: {priority: 5}}}\n");
  }
};

TEST_F(Watch, GivesTheFirmwaresRatesToAnyUserAndWritesNothing) {
  const Nic port = plug_busy_port(1);
  port.control("set tx_prio_pause.5=5000 rx_prio_discards.5=300 np_cnp_sent=700");
  plug_vf(port, "netdev=vf1 rdma=mlx5_9");
  plug("generic netdev=eth2 rdma=acme0");
  const Outcome json = qosd("--watch eth1 --json --count 2 --interval 2", {.as_nobody = true});
  ASSERT_TRUE(exits(json, 0));
  const std::vector<std::string> samples = split(json.out, '\n');
  ASSERT_EQ(samples.size(), 2U);
  for (const auto& [key, rate] : {std::pair{"lossless_rx_bps", 80e9},
                                  {"other_tx_bps", 8e6},
                                  {"pauses_rx", 20},
                                  {"pauses_tx", 5000},
                                  {"discards", 300},
                                  {"cnps_tx", 700},
                                  {"ecn_marks", 0}}) {
    EXPECT_NEAR(rate_in(samples[1], key), rate, rate / 4) << key;
  }
  EXPECT_FALSE(contains(json.out, "eth2"));

  const std::vector<std::string> lines = split(qosd("--watch --count 1").out, '\n');
  ASSERT_EQ(lines.size(), 3U) << "a heading and two ports, but no VF";
  const std::vector<std::string> unknown = split(lines[2], ' ');
  ASSERT_EQ(unknown.size(), split(lines[0], ' ').size());
  EXPECT_EQ(unknown[1], "eth2");
  EXPECT_EQ(std::vector(unknown.begin() + 3, unknown.end() - 1), std::vector<std::string>(15, "?"));
  EXPECT_EQ(total_writes(), 0);

  const Outcome mistaken = qosd("--watch eth3");
  EXPECT_TRUE(exits(mistaken, 1));
  EXPECT_TRUE(contains(mistaken.err, "there is no RoCE port eth3"));
}

TEST_F(Watch, FollowsAPortThroughAResetAndADriverReload) {
  const Nic port = plug_busy_port(1);
  const Process watch("/usr/sbin/rdma-qosd --watch --json");
  size_t seen = 0;
  const auto comes_to = [&](const std::string& part) {
    return eventually([&] {
             const size_t found = watch.text_so_far().find(part, seen);
             seen = found == std::string::npos ? seen : found;
             return found != std::string::npos;
           })
           << watch.text_so_far();
  };
  EXPECT_TRUE(comes_to(R"("state":"up")"));
  port.control("set rx_prio_bytes.5=1");
  EXPECT_TRUE(comes_to(R"("state":"reset","lossless_rx_bps":null)"));
  port.control("unbind");
  EXPECT_TRUE(comes_to(R"("state":"gone","lossless_rx_bps":null)"));
  port.control("bind");
  EXPECT_TRUE(comes_to(R"("state":"up")"));
  port.control("set cable=0");
  EXPECT_TRUE(comes_to(R"("state":"down")"));
}

TEST_F(Watch, InTmuxTheBadPortIsMarkedAndTheTerminalComesBack) {
  for (int number = 0; number < 10; ++number) {
    const Nic port = plug_busy_port(number);
    if (number == 7) {
      port.control("set rx_prio_pause.5=48000 rx_prio_discards.5=1200");
    }
  }
  const std::string tmux = "tmux -S /run/watch-tmux ";
  write_file("/run/watch-shell",
             "trap : INT; echo before; modes=$(stty -g); /usr/sbin/rdma-qosd --watch\n"
             "echo status $?; [ $modes = $(stty -g) ] && echo same modes; sleep 100\n");
  // In the foreground, so that the server ends with the test.
  const Process server(tmux + "-D");
  ASSERT_TRUE(eventually([] { return exists("/run/watch-tmux"); }));
  must(tmux + "new-session -d -x 80 -y 24 sh /run/watch-shell");
  std::string screen;
  const auto shows = [&](const std::string& part) {
    return eventually([&] { return contains(screen = must(tmux + "capture-pane -p"), part); });
  };
  ASSERT_TRUE(shows("\n! eth7"));
  EXPECT_EQ(screen.find("\n! "), screen.rfind("\n! ")) << screen;
  EXPECT_TRUE(contains(screen, "█"));
  EXPECT_TRUE(contains(screen, "DROP"));
  EXPECT_FALSE(contains(screen, "before"));
  EXPECT_FALSE(contains(screen, "GROUP"));

  must(tmux + "resize-window -x 160 -y 8");
  EXPECT_TRUE(shows("5 more ports not shown"));
  EXPECT_TRUE(contains(screen, "GROUP"));
  EXPECT_TRUE(contains(screen, "\n! eth7"));

  must(tmux + "resize-window -x 160 -y 24");
  must(tmux + "send-keys C-c");
  EXPECT_TRUE(shows("status 0\nsame modes"));
  EXPECT_TRUE(contains(screen, "\n! eth7")) << "the last view stays";
  EXPECT_EQ(must(tmux + "display-message -p #{alternate_on}#{cursor_flag}#{wrap_flag}"), "011\n");
  must(tmux + "kill-server");
}

}  // namespace
}  // namespace lab
