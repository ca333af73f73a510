#include <gmock/gmock.h>

#include "reconcile/decide.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

class Deciding : public testing::Test {
 protected:
  Decision decided(DisruptiveChanges moment = DisruptiveChanges::kWhenIdle) const {
    return decide(plan_, history_, {member_, moment}, usage_, Time(1h));
  }

  /// A rewrite of which the second half interrupts, something that needs it, and something apart.
  Plan plan_{
      .rows = {{.setting = Setting::kBuffers},
               {.setting = Setting::kMtu},
               {.setting = Setting::kCnpDscp}},
      .steps = {
          {.action = SetMtu{}, .serves = {Setting::kBuffers}},
          {.action = SetMtu{}, .serves = {Setting::kBuffers}, .needs = {0}, .may_interrupt = true},
          {.action = SetMtu{}, .serves = {Setting::kMtu}, .needs = {1}},
          {.action = SetMtu{}, .serves = {Setting::kCnpDscp}}}};
  Member member_;
  History history_{.configured = true};
  Usage usage_{.links = {.has_carrier = true}};
};

TEST_F(Deciding, AWaitHoldsBackTheWholeSettingAndWhatNeedsIt) {
  usage_.links.recovering_peer = "eth2";
  EXPECT_THAT(decided().runnable, testing::ElementsAre(false, false, false, true));
  EXPECT_THAT(decided().waits.at(Setting::kMtu).condition.reason, testing::HasSubstr("eth2"));
}

TEST_F(Deciding, ABackoffDoesNotReachWhatItNeeds) {
  history_.settings[{Setting::kMtu}] = {.refusals = 1, .last_write = Time(1h)};
  EXPECT_THAT(decided().runnable, testing::ElementsAre(true, true, false, true));
}

TEST_F(Deciding, TheGateIsTheManualsTable) {
  using enum DisruptiveChanges;
  // One letter for each of when_idle, when_down and now: it runs, or is held.
  const auto row = [&] {
    std::string letters;
    for (const DisruptiveChanges moment : {kWhenIdle, kWhenDown, kNow}) {
      letters += decided(moment).runnable.at(1) ? 'r' : 'h';
    }
    return letters;
  };
  EXPECT_EQ(row(), "rhr") << "a change of an idle port";
  usage_.wire = {"pf", "a job"};
  EXPECT_EQ(row(), "hhr") << "a change of a busy one";
  history_.reached[Setting::kBuffers] = "";
  EXPECT_EQ(row(), "rhr") << "a repair";
  history_.settings[{Setting::kBuffers}] = {.strikes = 2, .last_write_may_interrupt = true};
  EXPECT_EQ(row(), "hhr") << "the retry of a contested setting";
  usage_.links.has_carrier = false;
  EXPECT_EQ(row(), "hrr") << "the same without carrier";
}

}  // namespace
}  // namespace rdma_qos
