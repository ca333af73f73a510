#include <gmock/gmock.h>

#include "commands/doctor/checks.hpp"

namespace rdma_qos {
namespace {

std::string doctor_text(const FindingList& findings) {
  return diagnosis_text({findings, {{.name = "eth1"}}}, Pen(false), false);
}

TEST(DoctorText, TheLastLineCountsTheBlocksAboveIt) {
  const Finding first{Finding::Level::kError, "setting", "eth1", "seen", "why", "fix"};
  Finding second = first;
  second.subject = "eth2";
  EXPECT_THAT(doctor_text({first, second}), testing::EndsWith(R"(
error: eth1, eth2 [setting]
  seen: seen
  why:  why
  fix:  fix

Found 1 error and 0 warnings.
)"));
}

TEST(DoctorText, ASwitchThatAgreesIsAPassWithNothingToFix) {
  const PrioritySet pfc{Priority(3)};
  const Announcement heard{.system = "leaf7", .port = "Et1", .pfc = pfc};
  EXPECT_THAT(
      doctor_text(compare_with_switch("eth1", {.values = {{Setting::kPfc, pfc}}}, 0, heard)),
      testing::HasSubstr(R"(
ok: eth1 [switch_agrees]
  seen: leaf7 Et1 agrees on PFC (priority 3)

Found no error and no warning)"));
}

}  // namespace
}  // namespace rdma_qos
