#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "rdma_qos/drivers/common/reading.hpp"
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// Collects the rows and steps of one member, and applies the rules that all drivers share.
class PlanBuilder {
 public:
  PlanBuilder(const Member& member, const PriorState& prior)
      : member_(member), prior_(prior), plan_{.app_table = prior.app_table} {}

  const Nic& nic() const { return member_.nic; }
  const Member& member() const { return member_; }
  const Targets& targets() const { return member_.targets; }
  AppTableState app_table() const { return plan_.app_table; }
  void mark_for_rewrite() {
    plan_.app_table = std::max(plan_.app_table, AppTableState::kNeedsRewrite);
  }

  /// Adds the row of a setting that is `desired`, or else only notes what was read. Returns whether
  /// it was read and differs, in which case the caller adds the steps.
  template <typename Desired, typename Actual, typename Accepts>
  bool compare(Setting setting, const std::optional<Desired>& desired,
               const Reading<Actual>& actual, Accepts accepts) {
    if (!desired) {
      if (actual) {
        plan_.unmanaged[setting] = Value(*actual);
      } else if (actual.error().condition.status != Status::kUnsupported &&
                 !actual.error().excused) {
        plan_.unread[setting] = actual.error().condition;
      }
      return false;
    }
    if (!actual) {
      add_unread_row(setting, Value(*desired), actual.error());
      return false;
    }
    return add_row(setting, Value(*desired), Value(*actual), accepts(*actual));
  }

  template <typename T>
  bool compare(Setting setting, const std::optional<T>& desired, const Reading<T>& actual) {
    return compare(setting, desired, actual, [&](const T& value) { return value == *desired; });
  }

  /// Null if the profile leaves the setting alone.
  Row* row(Setting setting);
  bool drifted(Setting setting);
  /// Whether it is no longer what was last read or written.
  bool has_changed(Setting setting);
  const PriorState& prior() const { return prior_; }
  /// Makes a setting that was read differ, for a reason that its value does not show.
  void add_difference(Setting setting, const std::string& reason);
  /// Makes a setting differ because what was read cannot be believed.
  void mark_unverified(Setting setting, const std::string& reason);
  /// Gives every setting among these that differs this condition instead.
  void hold(const SettingSet& settings, const Condition& condition);
  /// Says that a setting's read shows only the driver's memory.
  void mark_from_driver(Setting setting);
  /// Marks a setting that no write can put right.
  void refuse(Setting setting, std::string reason, std::string remedy);

  /// Returns the step's position, for the `needs` of later ones.
  std::size_t add_step(Step step);
  /// Adds a step that comes after all others, whenever they are added.
  void add_closing_step(Step step) { closing_step_ = std::move(step); }

  /// Notes a number that is about to be managed, and that no row shows, for --restore.
  void note(const std::string& name, std::uint64_t number) { plan_.knobs[name] = number; }

  /// Adds a step that writes one attribute file.
  void add_write(Setting setting, const std::string& path, const std::string& text);
  void add_other_owner(std::string name, std::string remedy);

  Plan take();

 private:
  bool add_row(Setting setting, Value desired, Value actual, bool matches);
  void add_unread_row(Setting setting, Value desired, const ReadError& gap);

  const Member& member_;
  PriorState prior_;
  Plan plan_;
  std::optional<Step> closing_step_;
};

/// Adds steps of which each needs the one before it.
class StepChain {
 public:
  explicit StepChain(PlanBuilder& plan) : plan_(plan) {}

  void then(std::optional<Step> step);

 private:
  PlanBuilder& plan_;
  std::vector<std::size_t> last_;
};

}  // namespace rdma_qos
