#include <gmock/gmock.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/cli/options.hpp"

namespace rdma_qos {
namespace {

std::variant<Options, ExitCode> parse(const std::string& line) {
  const std::vector<std::string> words = split("rdma-qosd " + line, " ");
  std::vector<const char*> arguments;
  arguments.reserve(words.size());
  for (const std::string& word : words) {
    arguments.push_back(word.c_str());
  }
  return parse_command_line(static_cast<int>(arguments.size()), arguments.data());
}

TEST(Options, ModesAndOperands) {
  EXPECT_EQ(std::get<Options>(parse("")).mode, "");
  EXPECT_TRUE(std::get<Options>(parse("--once --dry-run")).dry_run);
  EXPECT_EQ(std::get<Options>(parse("--dry-run")).mode, "--once");
  EXPECT_EQ(std::get<Options>(parse("--restore --dry-run")).mode, "--restore");
  EXPECT_EQ(std::get<Options>(parse("--env storage")).operand, "storage");
  EXPECT_EQ(std::get<Options>(parse("--import old.sh")).operand, "old.sh");
  EXPECT_EQ(std::get<Options>(parse("--watch --count 3")).count, 3U);
  EXPECT_EQ(std::get<Options>(parse("--check --json my.yaml")).profile_path, "my.yaml");
  EXPECT_EQ(std::get<Options>(parse("--wait=08")).wait, std::chrono::seconds(8));
  EXPECT_EQ(std::get<Options>(parse("--wait 1m30s")).wait, std::chrono::seconds(90));
  EXPECT_EQ(std::get<Options>(parse("--list --switch --timeout 5S")).timeout,
            std::chrono::seconds(5));
  EXPECT_TRUE(std::get<Options>(parse("--health gpu --strict")).strict);
  EXPECT_THAT(std::get<Options>(parse("--query eth1,eth2 --json [ab]")).nics,
              testing::ElementsAre(Selector{Selector::Kind::kName, "eth1"},
                                   Selector{Selector::Kind::kName, "eth2"},
                                   Selector{Selector::Kind::kGlob, "[ab]"}));
}

TEST(Options, OnceAndDryRunTakeNics) {
  for (const char* line : {"--once eth1 eth2", "--dry-run eth1,eth2"}) {
    const Options options = std::get<Options>(parse(line));
    EXPECT_EQ(options.mode, "--once");
    EXPECT_EQ(options.nics, (std::vector{selector_for("eth1"), selector_for("eth2")})) << line;
  }
}

// A mistyped command line must never start the daemon, which writes.
TEST(Options, UsageErrors) {
  for (const char* line : {"query",
                           "--quer",
                           "-query",
                           "--query --once",
                           "--wait",
                           "--wait soon",
                           "--wait -1",
                           "--wait 25h",
                           "--wait 1500ms",
                           "--strict",
                           "--list eth1",
                           "--check a b",
                           "--check a --config b",
                           "--config",
                           "--query=false",
                           "--dry-run=0",
                           "--switch",
                           "--listen",
                           "--probe",
                           "--restore ,",
                           "--peers f",
                           "--probe a --congest",
                           "--probe --peers f --listen",
                           "--probe --peers f a b",
                           "--probe --peers f --port 65534",
                           "--doctor --timeout 3",
                           "--probe a --port 0",
                           "--count 3",
                           "--watch --count 0",
                           "--env a b",
                           "--import a b",
                           "--capture --dry-run",
                           "--restore=0"}) {
    const auto parsed = parse(line);
    EXPECT_TRUE(std::holds_alternative<ExitCode>(parsed) &&
                std::get<ExitCode>(parsed) == ExitCode::kUsage)
        << line;
  }
}

TEST(Options, AWordInPlaceOfAModeGetsAHint) {
  for (const auto& [word, flag] : {std::pair{"status", "--query"}, {"helth", "--health"}}) {
    testing::internal::CaptureStderr();
    parse(word);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr(flag));
  }
}

}  // namespace
}  // namespace rdma_qos
