#include <gmock/gmock.h>

#include "rdma_qos/reconcile/admission.hpp"

namespace rdma_qos {
namespace {

const std::vector<Step> kRewriteAndTos{
    {.serves = {Setting::kTrust}},
    {.serves = {Setting::kTrust}, .needs = {0}, .may_interrupt = true},
    {.serves = {Setting::kPfc}, .needs = {1}},
    {.serves = {Setting::kCmaRoceTos}}};

TEST(Admission, AWaitHoldsBackTheWholeSettingAndWhatNeedsIt) {
  const Admission admission = admit_steps(kRewriteAndTos, {}, Wait{{Status::kPending, "bond"}});
  EXPECT_THAT(admission.admitted, testing::ElementsAre(false, false, false, true));
  EXPECT_EQ(admission.waits.at(Setting::kPfc).condition.reason, "bond");
}

TEST(Admission, ABackoffDoesNotReachWhatItNeeds) {
  EXPECT_THAT(admit_steps(kRewriteAndTos, {Setting::kPfc}, std::nullopt).admitted,
              testing::ElementsAre(true, true, false, true));
}

}  // namespace
}  // namespace rdma_qos
