// What an operator reads on the main paths.
#include "engine_test.hpp"
#include "rdma_qos/output/report.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;
using testing::Not;

class Messages : public EngineTest {
 protected:
  /// On one line, however it is wrapped.
  static std::string unwrapped(const std::string& text) { return join(split(text, " \n"), " "); }

  std::string query(const std::string& keys, bool in_detail = false) {
    return report_text(pass(profile_with(keys), {.depth = Depth::kEverything}), Pen(false),
                       in_detail);
  }

  FakePort& port_ = kernel_.plug("eth1");
};

TEST_F(Messages, EmptyingTheDscpMapForAChangeOfPfcHasAReason) {
  pass(profile_with(), {.write = true});
  std::filesystem::remove_all(folder_.path("run"));
  EXPECT_THAT(
      unwrapped(dry_run_text(pass(profile_with("pfc: [3, 5]"), {}), Pen(false), false)),
      HasSubstr("would empty dscp_map for a moment, since pfc differs, and a firmware reset "
                "that lost both would not show"));
}

TEST_F(Messages, AHealthyInboxHostPrintsItsTableAndOneLine) {
  kernel_.remove_files(port_.ecn_directory());
  kernel_.remove_files(port_.override_file());
  kernel_.plug("eth2", "acme");
  const std::string keys = "cnp: keep";
  pass(profile_with(keys), {.write = true});
  const std::vector<std::string> lines = split(query(keys), "\n");
  ASSERT_EQ(lines.size(), 4U) << query(keys);
  EXPECT_THAT(lines.back(),
              testing::StartsWith("2 ports in sync; --verbose explains 3 unavailable settings"));
  EXPECT_EQ(dry_run_text(pass(profile_with(keys), {}), Pen(false), false),
            "Nothing would be changed.\n");
  EXPECT_THAT(query(keys, true), HasSubstr("eth2: unsupported, but not required\n"));
}

TEST_F(Messages, ARefusedWriteHasARemedyThatCanBeFollowed) {
  port_.refuses = is_a<SetPfc>;
  pass(profile_with(), {.write = true});
  EXPECT_THAT(
      unwrapped(query("")),
      HasSubstr(
          "remedy: if it lasts, update the firmware, or say keep in the profile. journalctl -k"));
  port_.on_read = [] { return Result<>(Error{EIO, "no answer"}); };
  EXPECT_THAT(unwrapped(query("")), HasSubstr("remedy: try again; if it lasts, reload the driver"));
}

TEST_F(Messages, ARemedyForANamedPortLeavesTheOthersAlone) {
  const auto text = [&] {
    return unwrapped(
        report_text(pass(profile_with(), {.only = {selector_for("eth1")}}), Pen(false), true));
  };
  EXPECT_THAT(text(), HasSubstr("remedy: rdma-qosd --once eth1"));
  port_.users.insert(kJob);
  EXPECT_THAT(text(), HasSubstr("rdma-qosd --once eth1 --now applies it at once"));
}

TEST_F(Messages, TheLastStepOfAChangeOfPriorityIsNotToldToTakeTheEarlierOnes) {
  pass(profile_with("rdma: {priority: 3}, pfc: [3, 5]"), {.write = true});
  port_.users.insert(kJob);
  const std::string text = unwrapped(query("rdma: {priority: 3}"));
  EXPECT_THAT(text, HasSubstr("may leave older connections on priority 5"));
  EXPECT_THAT(text, HasSubstr("The safe way is to apply it when those connections have ended"));
  EXPECT_THAT(text, Not(HasSubstr("list both")));
}

TEST_F(Messages, TheJournalGivesADscpMapInWords) {
  start(profile_with("dscp_map: {46: 6}"));
  EXPECT_EQ(
      logged("eth1: dscp_map changed from none to the standard map with DSCP 46 on priority 6"), 1)
      << log_.str();
  EXPECT_EQ(logged("DSCP/8"), 0);
}

TEST_F(Messages, AReloadIsLoggedWithItsDigestAndWhatChanged) {
  start(profile_with());
  const auto expect_logged = [&](const std::string& yaml, const std::string& edits) {
    log_.str("");
    reload(yaml);
    EXPECT_THAT(log_.str(), HasSubstr(": 1 group, digest " + digest_of(loaded(yaml)) +
                                      ". Changed: " + edits + "\n"));
  };
  expect_logged(profile_with("pfc: [5]"), "nothing");
  expect_logged(profile_with("pfc: [3, 5]"), "gpu.pfc from [5] to [3, 5]");
  expect_logged("check_interval: 30m\ngroups: {new: {nics: eth1, rdma: {priority: 5}}}",
                "check_interval from 1h to 30m; added group new; removed group gpu");
}

}  // namespace
}  // namespace rdma_qos
