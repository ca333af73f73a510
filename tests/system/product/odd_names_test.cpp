#include "support/example_host.hpp"

#include "support/links.hpp"

namespace lab {
namespace {

using OddNames = LabTest;

TEST_F(OddNames, StayTextInEveryOutput) {
  // The kernel allows no space, slash or colon in an interface's name, but anything else.
  const std::string interface = "e\"'\\\x1b[2J";
  plug_wrong_port("eth1", "mlx5_0");
  must("ip link set eth1 down");
  rename_link("eth1", interface);
  write_profile(R"(
metrics_file: /run/rdma-qosd/odd.prom
groups: {"g\"\nforged 1\e[31m": {nics: all, rdma: {priority: 5}}}
)");
  const auto is_text = [](const std::string& output) {
    return testing::AssertionResult(output.find("forged") != std::string::npos &&
                                    output.find('\x1b') == std::string::npos &&
                                    output.find("\nforged") == std::string::npos)
           << output;
  };
  EXPECT_EQ(qosd("--dry-run").text().find('\x1b'), std::string::npos);
  start_and_settle();

  for (const char* mode :
       {"--check", "--query", "--query --verbose", "--query --json", "--doctor --json", "--env",
        "--env --json", "--watch --count 1 --json"}) {
    EXPECT_TRUE(is_text(qosd(mode).text())) << mode;
  }
  for (const char* mode : {"--doctor", "--capture", "--watch --count 1"}) {
    EXPECT_EQ(qosd(mode).text().find('\x1b'), std::string::npos) << mode;
  }
  EXPECT_EQ(Report(qosd("--query --json").out).nic(interface, "group"), "g\"\nforged 1\x1b[31m");
  EXPECT_TRUE(is_text(read_file("/run/rdma-qosd/odd.prom")));

  const std::vector<JournalEntry> changes = journal_.entries({{"SETTING", "pfc"}});
  ASSERT_FALSE(changes.empty());
  std::string fields;
  for (const auto& [name, value] : changes.front()) {
    fields.append(value).append("\n");
  }
  EXPECT_TRUE(is_text(fields));
}

}  // namespace

}  // namespace lab
