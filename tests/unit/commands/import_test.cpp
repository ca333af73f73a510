#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include <gmock/gmock.h>

#include "../../fuzz/import_property.hpp"
#include "../scratch_folder.hpp"
#include "commands/import/import.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;
using Rows = std::vector<std::pair<std::string, std::string>>;

std::string fixture(const std::string& name) {
  std::ostringstream content;
  content << std::ifstream(SOURCE_DIR "/tests/unit/commands/import_scripts/" + name).rdbuf();
  return content.str();
}

/// The messages, and then the profile.
std::string shown(const LoadedProfile& imported) {
  std::string text;
  for (const Diagnostic& diagnostic : imported.diagnostics) {
    text += to_string(diagnostic) + "\n";
  }
  return text + (imported.profile ? profile_as_short_yaml(*imported.profile) : "");
}

std::string of_script(const std::string& script) {
  return shown(import_script(script, "f"));
}

void expect_refused(const Rows& rows) {
  for (const auto& [script, message] : rows) {
    const LoadedProfile imported = import_script(script, "f");
    EXPECT_FALSE(imported.profile) << script.substr(0, 200);
    EXPECT_THAT(shown(imported), HasSubstr(message)) << script.substr(0, 200);
  }
}

std::string times(int count, const std::string& text) {
  std::string repeated;
  while (count-- > 0) {
    repeated += text;
  }
  return repeated;
}

const std::string kTwoGroups = R"(tcp_ecn: true
groups:
  gpu:
    nics: [eth1, eth2]
    rdma: {priority: 3, dscp: 26}
    cnp: {priority: 6, dscp: 49}
    global_pause: keep
    vfs: keep
  storage:
    nics: [eno1]
    rdma: {priority: 2, dscp: 16}
    cnp: {priority: 7, dscp: 56}
    global_pause: keep
    vfs: keep
)";

TEST(Import, TheOlderScriptHasTwoGroupsAndLeavesVfsAlone) {
  EXPECT_EQ(of_script(fixture("two-groups.txt")), kTwoGroups);
  EXPECT_EQ(shown(import_environment({"GPU_NIC_LIST=eth1,eth2, eth1", "GPU_RDMA_PRIORITY=3",
                                      "GPU_RDMA_QOS=26", "GPU_NIC_QOS=49", "STORAGE_NIC_LIST=eno1 ",
                                      "STORAGE_RDMA_PRIORITY=2",
                                      "STORAGE_RDMA_QOS=", "STORAGE_CNP_PRIORITY=7", "HOME=/"})),
            kTwoGroups);
}

TEST(Import, TodaysScriptMeansAllNicsAndTheirVfs) {
  EXPECT_EQ(of_script(fixture("all-nics.txt")), R"(tcp_ecn: true
groups:
  gpu:
    nics: [all]
    rdma: {priority: 3, dscp: 26}
    cnp: {priority: 6, dscp: 49}
    global_pause: keep
)");
}

TEST(Import, AnEmptyEnvironmentGivesTheDefaultsAndSaysSo) {
  EXPECT_THAT(
      shown(import_environment({})),
      testing::AllOf(HasSubstr("environment: warning: none of the variables"),
                     HasSubstr("rdma: {priority: 5, dscp: 40}\n    cnp: {priority: 6, dscp: 48}")));
}

TEST(Import, Lists) {
  const std::string all = of_script("GPU_NIC_LIST=all");
  EXPECT_THAT(all, HasSubstr("nics: [all]"));
  EXPECT_EQ(of_script("ALL_RDMA_NICS=true GPU_NIC_LIST=eth1 STORAGE_NIC_LIST=eno1"), all);
  EXPECT_THAT(of_script("GPU_NIC_LIST=''\nSTORAGE_NIC_LIST=eno1"),
              testing::StartsWith("tcp_ecn: true\ngroups:\n  storage:\n"));
}

TEST(Import, TheGpuCnpDscpIsTheOneThatTookEffect) {
  EXPECT_THAT(of_script("GPU_CNP_QOS=50 GPU_NIC_QOS=51"),
              testing::AllOf(HasSubstr("GPU_CNP_QOS is ignored"), HasSubstr("dscp: 51")));
  EXPECT_THAT(of_script("GPU_CNP_QOS=50"),
              testing::AllOf(HasSubstr("may have another CNP DSCP"), HasSubstr("dscp: 50")));
  EXPECT_EQ(of_script("GPU_CNP_QOS=50 GPU_NIC_QOS=51 RUN_ONCE=false"), of_script("GPU_NIC_QOS=50"));
}

TEST(Import, LineEndsAndEncodingsMakeNoDifference) {
  std::string crlf = "\xef\xbb\xbf";
  std::string utf16 = "\xff\xfe";
  for (const char character : fixture("two-groups.txt")) {
    crlf += character == '\n' ? "\r\n" : std::string(1, character);
    utf16 += {character, '\0'};
  }
  EXPECT_EQ(of_script(crlf), kTwoGroups);
  EXPECT_EQ(of_script(utf16), kTwoGroups);
  EXPECT_EQ(of_script(": <<E \nE \nGPU_RDMA_QOS=41 \\ \n./rdma-qos.sh "),
            of_script("GPU_RDMA_QOS=41"));
}

TEST(Import, ReadsAssignmentsAsBashDoes) {
  const ScratchFolder folder;
  for (const std::string script : {
           "export GPU_NIC_LIST='a b'",
           "declare -rx GPU_NIC_LIST=a\\ b # c",
           "readonly \"GPU_NIC_LIST=a\"' 'b",
           "  GPU_NIC_LIST=\"a \\\nb\";",
           "GPU_NIC_LIST=\"a\nb\"",
           "GPU_NIC_LIST=c\nGPU_NIC_LIST=a; GPU_NIC_LIST+=' b'",
           "x=a y=b\nGPU_NIC_LIST=\"$x ${y}\"",
           "x= y=b\nGPU_NIC_LIST=\"${x:-a} ${x-c}${y:-d}\"",
           "x=; GPU_NIC_LIST=${x:-${x:-\"a b\"}}",
           "GPU_NIC_LIST=\n: \"${GPU_NIC_LIST:=a b}\"",
           "export x=a && export GPU_NIC_LIST=\"$x b\"",
           "GPU_NIC_LIST=$(true)\nGPU_NIC_LIST='a b'",
           "GPU_RDMA_QOS=99; unset GPU_RDMA_QOS; GPU_NIC_LIST='a b'",
           "x=$(echo ')' \"$(echo '\"')\"); ((x = 1 << 2))\nGPU_NIC_LIST='a b'",
           "f() { case $1 in a) :;; esac; }\nGPU_NIC_LIST='a b'",
           "GPU_NIC_LIST='a b'\n: <<-E\n\tGPU_NIC_LIST=c'\n\tE\n#GPU_NIC_LIST=d",
           "GPU_NIC_LIST='a b'\necho GPU_NIC_LIST=c >/dev/null\nexit\nGPU_NIC_LIST=d",
       }) {
    EXPECT_EQ(of_script(script), of_script("GPU_NIC_LIST=a,b")) << script;
    const std::string command =
        "bash " +
        folder.write("script",
                     "trap '[[ $(echo $GPU_NIC_LIST) == \"a b\" ]]; exit $?' EXIT\n" + script);
    EXPECT_EQ(std::system(command.c_str()), 0) << script;  // NOLINT(bugprone-command-processor)
  }
}

TEST(Import, WarnsOfWhatItAssumesOrIgnores) {
  EXPECT_THAT(of_script("GPU_RDMA_PRIORITY=${GPU_RDMA_PRIORITY:-3}"),
              testing::AllOf(HasSubstr("f:1:1: warning: GPU_RDMA_PRIORITY is taken as \"3\""),
                             HasSubstr("{priority: 3, dscp: 24}")));
  EXPECT_THAT(of_script("GPU_NIC_LIST=a\ngpu_rdma_priorty=3"),
              HasSubstr("did you mean GPU_RDMA_PRIORITY?"));
}

TEST(Import, RefusesWhatOnlyRunningCouldTell) {
  const ScratchFolder folder;
  expect_refused({
      {"\nGPU_NIC_LIST=$(touch " + folder.path("ran") + ")",
       "f:2:1: error: GPU_NIC_LIST cannot be known without running the script: it uses the output "
       "of a command"},
      {"GPU_NIC_LIST=\"`ls`\"", "the output of a command"},
      {"GPU_RDMA_QOS=$((5 * 8))", "arithmetic"},
      {"GPU_NIC_LIST=(a b)", "an array"},
      {"GPU_NIC_LIST=$1", "it uses $1"},
      {"GPU_NIC_LIST=$NICS", "$NICS, which is not set above"},
      {"x=$(ls)\nGPU_NIC_LIST=${x:-a}", "$x, which line 1 leaves unknown"},
      {"x=a; GPU_NIC_LIST=${x%b}", "other than ${NAME}"},
      {"if true; then\nGPU_NIC_LIST=a\nfi", "in a condition"},
      {"test -e x &&\n GPU_NIC_LIST=a", "in a condition"},
      {"x=1 || GPU_NIC_LIST=a", "in a condition"},
      {"(GPU_NIC_LIST=a)", "in a condition"},
      {"GPU_NIC_LIST=a | cat", "in a condition"},
      {"f() { GPU_NIC_LIST=a; }\nGPU_NIC_LIST=b\nf", "a function"},
      {"GPU_NIC_LIST=a\nwhile :; do :; done\nGPU_NIC_LIST=b", "after the work has begun on line 2"},
      {"GPU_NIC_LIST=a ./rdma-qos.sh\nGPU_RDMA_QOS=41 ./rdma-qos.sh", "after the work has begun"},
      {"GPU_NIC_LIST=a\nread GPU_NIC_LIST", "part of a command"},
      {"GPU_RDMA_QOS=40\n(( GPU_RDMA_QOS++ ))", "part of a command"},
      {"GPU_NIC_LIST=a\n. /etc/default/qos", "f:2:1: error: \".\" can set any variable"},
      {"GPU_NIC_LIST=a\neval \"$x\"", "\"eval\" can set any variable"},
  });
  EXPECT_FALSE(std::filesystem::exists(folder.path("ran")));
}

TEST(Import, RefusesSlipsAndWhatTheScriptWould) {
  expect_refused({
      {"GPU_NIC_LIST=eth1 eth2", "straight quotes around a value with spaces"},
      {"GPU_RDMA_PRIORITY = 3", "no space around its ="},
      {"GPU_RDMA_PRIORITY: 3", "no space around its ="},
      {"GPU_RDMA_PRIORITY=\u201c3\u201d", "replace the curly quotes"},
      {"\nGPU_NIC_LIST=\"eth1\n", "f:2:14: error: this quote is not closed"},
      {"cat <<E\nGPU_NIC_LIST=a", "here-document is not closed"},
      {"GPU_RDMA_PRIORITY=8", "expected a priority from 0 to 7, found \"8\""},
      {"GPU_RDMA_PRIORITY=6", "GPU_RDMA_PRIORITY and GPU_CNP_PRIORITY are both 6"},
      {"GPU_RDMA_QOS=26", "expected a DSCP from 40 to 47, found \"26\""},
      {"GPU_RDMA_QOS=040", "found \"040\""},
      {"GPU_NIC_QOS=192", "GPU_NIC_QOS: expected a DSCP from 48 to 55"},
      {"GPU_NIC_LIST='eth*'", "expected interface names"},
      {"GPU_NIC_LIST='a\x7f'", "found \"a\\x7f\""},
      {"GPU_NIC_LIST=a STORAGE_NIC_LIST=b,a", "\"a\" is in both"},
      {"GPU_NIC_LIST=all STORAGE_NIC_LIST=all", "\"all\" is in both"},
      {"STORAGE_RDMA_PRIORITY=2", "are both empty"},
      {"ALL_RDMA_NICS=yes", "expected true or false"},
      {"", "sets none of the variables"},
      {std::string("\x7f"
                   "ELF\2\1\1\0",
                   8),
       "must be plain text"},
      {"GPU_NIC_LIST=a\n\x1b[1mGPU_RDMA_QOS=41", "f:2:1: error: control character 0x1b"},
  });
}

TEST(Import, HasLimits) {
  expect_refused({
      {std::string((128U << 10U) + 1, '#'), "larger than 128 KiB"},
      {"a=x\n" + times(64, "a=$a$a\n"), "expand to more than 1 MiB"},
      {"a=" + times(20'000, "${a:-"), "nested more than 32 levels"},
      {"a=" + times(20'000, "\"$("), "nested more than 32 levels"},
  });
}

TEST(Import, MutatedScriptsGiveAnErrorOrASoundProfile) {
  const std::string signs = "\"'`\\$(){}<>&|;#=:-, \n\t0178a";
  std::mt19937 random(1);  // A failure must repeat.
  for (const std::string& seed : {fixture("two-groups.txt"), fixture("all-nics.txt")}) {
    for (int round = 0; round < 400; ++round) {
      std::string script = seed;
      for (int edit = 0; edit <= round % 4; ++edit) {
        const std::size_t where = random() % script.size();
        const std::size_t removed = random() % 3;
        script.replace(where, removed, 1, signs[random() % signs.size()]);
      }
      ASSERT_TRUE(imports_soundly(script)) << script;
    }
  }
}

}  // namespace
}  // namespace rdma_qos
