#include "engine_test.hpp"

namespace rdma_qos {
namespace {

class Firmware : public EngineTest {
 protected:
  Firmware() { port_.firmware_map.emplace(); }

  Row row_of(const std::string& yaml, Setting setting) {
    const Report report = pass(yaml, {});
    const Row* const row = find_row(report.nics.at(0).settings.rows, setting);
    return row != nullptr ? *row : Row{.condition = {Status::kMissing}};
  }

  FakePort& port_ = kernel_.plug("eth1");
};

TEST_F(Firmware, ALossBehindTheDriversBackIsFoundAndRepaired) {
  pass(profile_with(), {.write = true});
  const std::optional<DscpMap> right = port_.firmware_map;
  EXPECT_EQ(row_of(profile_with(), Setting::kTrust).source, Source::kFirmware);

  port_.firmware_map.emplace();
  EXPECT_EQ(row_of(profile_with(), Setting::kTrust).actual, Value(Trust::kPcp));
  EXPECT_EQ(verdict_of(pass(profile_with(), {.write = true})), Verdict::kInSync);
  EXPECT_EQ(port_.firmware_map, right);

  (*port_.firmware_map)[40] = Priority(1);
  const std::vector<Step> steps = pass(profile_with(), {}).nics.at(0).settings.steps;
  EXPECT_FALSE(steps.empty() || contains(steps, true, &Step::may_interrupt));
  EXPECT_EQ(verdict_of(pass(profile_with(), {.write = true})), Verdict::kInSync);
  EXPECT_EQ(port_.firmware_map, right);
}

TEST_F(Firmware, DscpTrustThatTheDriverDoesNotKnowOfIsTakenBack) {
  port_.firmware_map = DscpRules{}.whole();
  pass(profile_with("trust: pcp"), {.write = true});
  EXPECT_EQ(port_.firmware_map, DscpMap{});
}

TEST_F(Firmware, PauseThatClearsPfcIsNotTakenForAReset) {
  pass(profile_with(), {.write = true});
  port_.pause = {true, true};
  port_.dcb.pfc->enabled = {};
  port_.refuses = is_a<DeleteApps>;
  EXPECT_EQ(verdict_of(pass(profile_with(), {.write = true})), Verdict::kInSync);
}

TEST_F(Firmware, TheInboxDriversEcnAndCnpAreReadButNotWritten) {
  kernel_.remove_files(port_.ecn_directory());
  kernel_.remove_files(port_.function.path + "/infiniband/rdma_eth1/tc");
  EXPECT_EQ(verdict_of(pass(profile_with(), {.write = true})), Verdict::kInSync);
  EXPECT_EQ(row_of(profile_with(), Setting::kCnpPriority).source, Source::kFirmware);
  port_.firmware_ecn = PrioritySet{Priority(4)};
  EXPECT_EQ(row_of(profile_with(), Setting::kEcnRp).status(), Status::kFailed);
  EXPECT_EQ(verdict_of(pass(profile_with("optional: ecn"), {})), Verdict::kInSync);
}

TEST_F(EngineTest, IrdmaPicksItsPriorityByKernelVersion) {
  kernel_.plug("eth1", "ice");
  for (const auto& [release, keys, status] :
       std::vector<std::tuple<std::string, std::string, Status>>{
           {"6.1.0-41-amd64", "", Status::kFailed},
           {"6.1.0-41-amd64", "rdma: {dscp: 26}", Status::kFailed},
           {"6.1.0-41-amd64", "rdma: {priority: 2, dscp: 18}", Status::kMissing},
           {"5.15.0-91-generic", "rdma: {dscp: 26}", Status::kFailed},
           {"5.14.0-503.el9.x86_64", "rdma: {dscp: 26}", Status::kMissing},
           {"6.12.43+deb13-amd64", "rdma: {dscp: 26}", Status::kMissing},
           {"6.12.43+deb13-amd64", "rdma: {dscp: 26}, trust: pcp", Status::kFailed},
           {"7.0.1", "rdma: {priority: 2, dscp: 18}, trust: pcp", Status::kMissing}}) {
    kernel_.files[kReleaseFile] = release + "\n";
    EXPECT_EQ(queried(profile_with(keys), Setting::kVlanPriority).status, status)
        << release << keys;
  }
}

}  // namespace
}  // namespace rdma_qos
