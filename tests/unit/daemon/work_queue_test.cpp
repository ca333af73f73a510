#include <gtest/gtest.h>

#include "daemon/work_queue.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

class AgendaTest : public testing::Test {
 protected:
  /// Visits what is due, with the outcome `visit_`, and gives its id.
  std::string step() {
    const std::optional<WorkQueue::Task> task =
        queue_.take(now_, [&](const std::string&) { return path_exists_; });
    if (task) {
      queue_.note(*task, visit_, true, now_);
    }
    return task ? task->id : "";
  }

  WorkQueue queue_;
  ReconcileResult visit_;
  Time now_{1h};
  bool path_exists_ = false;
};

TEST_F(AgendaTest, TheFirstEventIsActedOnAtOnceAndTheRestFoldIntoOneVisit) {
  queue_.mark("a", Trigger::kLinkEvent, now_);
  EXPECT_EQ(step(), "a");
  for (int event = 0; event < 50; ++event) {
    now_ += 1ms;
    queue_.mark("a", Trigger::kLinkEvent, now_);
    EXPECT_EQ(step(), "");
  }
  now_ += 50ms;
  EXPECT_EQ(step(), "a");
  EXPECT_EQ(queue_.next_time(), kNever);
}

TEST_F(AgendaTest, AnEventOvertakesThePeriodicCheck) {
  queue_.mark("a", Trigger::kPeriodicCheck, now_);
  now_ += 1ms;
  queue_.mark("b", Trigger::kLinkEvent, now_);
  EXPECT_EQ(step(), "b");
  EXPECT_EQ(step(), "a");
}

TEST_F(AgendaTest, AnExpectedPathIsWatchedForAsLongAsItTakesWithoutVisits) {
  visit_.awaited = {{"ecn"}};
  queue_.mark_new("a", Trigger::kStart, now_);
  step();
  now_ += 5h;
  EXPECT_EQ(step(), "");
  EXPECT_EQ(queue_.next_time(), now_ + 1s);
  path_exists_ = true;
  now_ += 1s;
  EXPECT_EQ(step(), "a");
}

TEST_F(AgendaTest, APathThatIsProbablyNeverComingStopsCostingWakeUps) {
  visit_.awaited = {{"ecn", false}};
  queue_.mark_new("a", Trigger::kStart, now_);
  step();
  EXPECT_NE(queue_.next_time(), kNever);
  now_ += 31s;
  step();
  EXPECT_EQ(queue_.next_time(), kNever);
}

}  // namespace
}  // namespace rdma_qos
