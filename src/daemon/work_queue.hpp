#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rdma_qos/reconcile/visit.hpp"

namespace rdma_qos {

/// Which device is to be visited next, and when. Knows neither the kernel nor the clock.
class WorkQueue {
 public:
  /// Events that come this soon after a visit are folded into one more.
  static constexpr Duration kFoldWindow = std::chrono::milliseconds(100);

  struct Task {
    std::string id;
    Trigger trigger = Trigger::kPeriodicCheck;
    std::set<Scope> reset_scopes;
  };

  using Filter = std::function<bool(const Task&)>;

  void mark(const std::string& id, Trigger trigger, Time now,
            const std::set<Scope>& reset_scopes = {});
  /// A device that has just appeared, whose driver may still be making its files.
  void mark_new(const std::string& id, Trigger trigger, Time now);
  /// Puts it before everything else.
  void mark_first(const std::string& id, Trigger trigger);
  void forget(const std::string& id) { entries_.erase(id); }

  /// Takes a task that is due; what an event asked for comes before the periodic check.
  /// `exists` is asked about the paths that devices are waiting for.
  std::optional<Task> take(Time now, const std::function<bool(const std::string&)>& exists,
                           const Filter& may_run = nullptr);
  /// Plans whatever further look the outcome of a task's visit calls for.
  void note(const Task& task, const ReconcileResult& visit, bool writing, Time now);

  /// When `take` may next have something.
  Time next_time() const;
  /// Whether a visit that was asked for is outstanding; retries do not count.
  bool has_marks() const;

 private:
  struct Entry {
    Task task;
    Time marked_for = kNever;
    Time retry_at = kNever;
    Time last_visit;
    Time appeared;
    Duration reread_delay{};
    std::vector<AwaitedPath> awaited;
    std::function<bool()> wait_may_be_over;
    Time awaited_since;
    Time next_poll;

    bool is_marked() const { return marked_for != kNever; }
    bool is_polled() const { return !awaited.empty() || wait_may_be_over; }
    Time due() const { return std::min(marked_for, retry_at); }
  };

  static void plan_next_poll(Entry& entry, Time now);
  static void poll(Entry& entry, Time now, const std::function<bool(const std::string&)>& exists);

  std::map<std::string, Entry> entries_;
};

}  // namespace rdma_qos
