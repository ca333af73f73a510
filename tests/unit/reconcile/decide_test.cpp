#include <gmock/gmock.h>

#include "reconcile/decide.hpp"

namespace rdma_qos {
namespace {

const std::vector<Step> kRewriteAndTos{
    {.serves = {Setting::kTrust}},
    {.serves = {Setting::kTrust}, .needs = {0}, .may_interrupt = true},
    {.serves = {Setting::kPfc}, .needs = {1}},
    {.serves = {Setting::kCmaRoceTos}}};

TEST(Schedule, AWaitHoldsBackTheWholeSettingAndWhatNeedsIt) {
  const Schedule schedule = schedule_steps(kRewriteAndTos, {}, [](const Step& step) {
    return step.may_interrupt ? std::optional(Wait{{Status::kPending, "bond"}}) : std::nullopt;
  });
  EXPECT_THAT(schedule.runnable, testing::ElementsAre(false, false, false, true));
  EXPECT_EQ(schedule.waits.at(Setting::kPfc).condition.reason, "bond");
}

TEST(Schedule, ABackoffDoesNotReachWhatItNeeds) {
  EXPECT_THAT(schedule_steps(kRewriteAndTos, {Setting::kPfc}, nullptr).runnable,
              testing::ElementsAre(true, true, false, true));
}

}  // namespace
}  // namespace rdma_qos
