#include "daemon/work_queue.hpp"

#include <algorithm>

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

/// How long a new device is watched for files that its driver is not known to have.
constexpr Duration kSettlingTime = 30s;

constexpr Duration kLongestRereadDelay = 1min;

void keep_earlier(Time& time, Time other) {
  time = std::min(time, other);
}

/// A poll costs no firmware command. It is done often at first, and then each second.
Duration poll_interval(Duration waited) {
  return std::clamp<Duration>(waited / 10, 50ms, 1s);
}

}  // namespace

void WorkQueue::mark(const std::string& id, Trigger trigger, Time now,
                     const std::set<Scope>& reset_scopes) {
  Entry& entry = entries_[id];
  entry.task.id = id;
  entry.task.trigger = entry.is_marked() ? std::max(entry.task.trigger, trigger) : trigger;
  entry.task.reset_scopes.insert(reset_scopes.begin(), reset_scopes.end());
  keep_earlier(entry.marked_for, std::max(now, entry.last_visit + kFoldWindow));
}

void WorkQueue::mark_new(const std::string& id, Trigger trigger, Time now) {
  mark(id, trigger, now);
  Entry& entry = entries_[id];
  entry.appeared = now;
  entry.reread_delay = {};
  entry.awaited.clear();
}

void WorkQueue::mark_first(const std::string& id, Trigger trigger) {
  mark(id, trigger, Time());
  entries_[id].marked_for = Time();
}

void WorkQueue::poll(Entry& entry, Time now,
                     const std::function<bool(const std::string&)>& exists) {
  if (!entry.is_polled() || now < entry.next_poll) {
    return;
  }
  if (entry.wait_may_be_over && entry.wait_may_be_over()) {
    keep_earlier(entry.retry_at, now);
  }
  if (std::ranges::any_of(entry.awaited,
                          [&](const AwaitedPath& awaited) { return exists(awaited.path); })) {
    keep_earlier(entry.retry_at, now);
    entry.task.trigger = entry.is_marked() ? entry.task.trigger : Trigger::kDeviceAdded;
  }
  plan_next_poll(entry, now);
}

void WorkQueue::plan_next_poll(Entry& entry, Time now) {
  std::erase_if(entry.awaited, [&](const AwaitedPath& awaited) {
    return !awaited.expected && now - entry.appeared > kSettlingTime;
  });
  entry.next_poll = now + poll_interval(now - entry.awaited_since);
}

std::optional<WorkQueue::Task> WorkQueue::take(
    Time now, const std::function<bool(const std::string&)>& exists, const Filter& may_run) {
  const auto order = [&](const Entry& entry) {
    const bool can_wait = entry.task.trigger == Trigger::kPeriodicCheck && entry.due() != Time();
    return std::pair(can_wait, entry.due());
  };
  Entry* first = nullptr;
  for (auto& [id, entry] : entries_) {
    poll(entry, now, exists);
    if (entry.due() <= now && (first == nullptr || order(entry) < order(*first)) &&
        (!may_run || may_run(entry.task))) {
      first = &entry;
    }
  }
  if (first == nullptr) {
    return std::nullopt;
  }
  Task task = first->task;
  first->task.reset_scopes.clear();
  first->marked_for = first->retry_at = kNever;
  first->next_poll = kNever;
  return task;
}

void WorkQueue::note(const Task& task, const ReconcileResult& visit, bool writing, Time now) {
  Entry& entry = entries_[task.id];
  entry.last_visit = now;
  if (visit.stale) {
    mark(task.id, task.trigger, now, task.reset_scopes);
  }
  if (writing && visit.report.settings.next_attempt) {
    keep_earlier(entry.retry_at, std::max(*visit.report.settings.next_attempt, now + kFoldWindow));
  }
  if (visit.is_locked) {
    entry.task.reset_scopes.insert(task.reset_scopes.begin(), task.reset_scopes.end());
  }
  entry.reread_delay = visit.worth_rereading
                           ? std::clamp(entry.reread_delay * 2, kFoldWindow, kLongestRereadDelay)
                           : Duration();
  if (visit.worth_rereading) {
    keep_earlier(entry.retry_at, now + entry.reread_delay);
  }

  if (!entry.is_polled()) {
    entry.awaited_since = now;
  }
  entry.wait_may_be_over = writing || visit.is_locked ? visit.wait_may_be_over : nullptr;
  entry.awaited = visit.awaited;
  plan_next_poll(entry, now);
}

Time WorkQueue::next_time() const {
  Time next = kNever;
  for (const auto& [id, entry] : entries_) {
    next = std::min({next, entry.due(), entry.is_polled() ? entry.next_poll : kNever});
  }
  return next;
}

bool WorkQueue::has_marks() const {
  return std::ranges::any_of(entries_, [](const auto& entry) { return entry.second.is_marked(); });
}

}  // namespace rdma_qos
