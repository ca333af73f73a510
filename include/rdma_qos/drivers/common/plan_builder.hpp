#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "rdma_qos/drivers/common/reading.hpp"
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// Every firmware read holds up the host's networking, so a pass reads only what it compares.
enum class Depth {
  kManaged,
  /// Every setting, but of `dcqcn` only what the profile names.
  kEverything,
  kEveryParameter,
};

/// What a driver has to read a device with.
struct ReadContext {
  Kernel& kernel;
  const Nic& nic;
  const Desired& desired;
  Depth depth;
  const Pause& pause;

  /// Makes a read that may ask the firmware.
  template <typename Read>
  auto ask(Read read) const -> decltype(read()) {
    const Result<> allowed = pause();
    return allowed ? read() : allowed.error();
  }
  bool wants(Setting setting) const { return desired.has(setting) || depth >= Depth::kEverything; }
  Reading<std::uint64_t> read_number(const std::string& path) const {
    return reading_of(kernel, ask([&] { return kernel.read_number(path); }));
  }
};

/// Collects the rows and steps of one member, and applies the rules that all drivers share.
class PlanBuilder {
 public:
  PlanBuilder(const Member& member, const PriorState& prior)
      : member_(member), prior_(prior), plan_{.app_table = prior.app_table} {}

  const Nic& nic() const { return member_.nic; }
  const Member& member() const { return member_; }
  const Desired& desired() const { return member_.desired; }
  AppTableState app_table() const { return plan_.app_table; }
  void mark_for_rewrite() {
    plan_.app_table = std::max(plan_.app_table, AppTableState::kNeedsRewrite);
  }

  /// Says whether a value that was read will do, where equality is not the test.
  using Matches = std::function<bool()>;

  /// Adds the row of a setting that is desired, or else only notes what was read. Returns whether
  /// it was read and differs, in which case the caller adds the steps.
  template <typename T>
  bool compare(Setting setting, const Reading<T>& actual, const Matches& matches = {}) {
    return compare_with(setting, desired().value(setting), actual, matches);
  }

  /// The same, where the driver makes its own `desired` of the profile's.
  template <typename T>
  bool compare_with(Setting setting, const Value& desired, const Reading<T>& actual,
                    const Matches& matches = {}) {
    return add_row(setting, desired, actual.transform([](const T& value) { return Value(value); }),
                   matches);
  }

  /// Gives a reason why these cannot be read, for those that have not been compared yet.
  void lack(const SettingSet& settings, const ReadError& error);

  /// Null if the profile leaves the setting alone.
  Row* row(Setting setting);
  bool drifted(Setting setting);
  /// Whether it is no longer what was last read or written.
  bool has_changed(Setting setting);
  const PriorState& prior() const { return prior_; }
  /// Makes a setting that was read differ, for a reason that its value does not show.
  void add_difference(Setting setting, const std::string& reason);
  /// Makes a setting differ because what was read may not be what the hardware has.
  void mark_unverified(Setting setting, const std::string& reason);
  /// Gives every setting among these that differs this condition instead.
  void hold(const SettingSet& settings, const Condition& condition);
  /// Says that a setting's read shows only the driver's memory.
  void mark_from_driver(Setting setting) { mark_source(setting, Source::kDriver); }
  void mark_source(Setting setting, Source source);
  /// Marks a setting that no write can put right.
  void refuse(Setting setting, std::string reason, std::string remedy);

  /// Returns the step's position, for the `needs` of later ones.
  std::size_t add_step(Step step);
  /// Adds a step that comes after all others, whenever they are added.
  void add_closing_step(Step step) { closing_step_ = std::move(step); }

  /// Notes a number that is about to be managed, and that no row shows, for --restore.
  void note(const std::string& name, std::uint64_t number) { plan_.knobs[name] = number; }

  /// Adds a step that writes one attribute file.
  void add_write(Setting setting, const FileWrite& write, const std::string& configfs = "");
  void warn(std::string text) { plan_.warning = std::move(text); }
  void note_short_buffer(const std::string& text) {
    plan_.short_buffer = text;
    warn(text.empty() ? plan_.warning : "with this profile, " + text);
  }
  void add_other_owner(std::string name, std::string remedy) {
    plan_.other_owners.push_back({Status::kContested, std::move(name), std::move(remedy)});
  }

  /// A desired setting that the driver has not compared is `unsupported`.
  Plan take();

 private:
  bool add_row(Setting setting, const Value& desired, const Reading<Value>& actual,
               const Matches& matches);
  void explain(Row& row, const ReadError& error);

  const Member& member_;
  PriorState prior_;
  Plan plan_;
  SettingSet compared_;
  std::optional<Step> closing_step_;
};

/// Reads several numbers, inside a configfs directory if one is given.
Result<std::vector<std::uint64_t>> read_numbers(const ReadContext& context,
                                                const std::vector<std::string>& paths,
                                                const std::string& configfs_directory);

/// Reads, compares and writes a setting that is one decimal number in one file.
void plan_setting_file(const ReadContext& context, Setting setting, const std::string& path,
                       PlanBuilder& plan);

/// Adds steps of which each needs the one before it.
class StepChain {
 public:
  explicit StepChain(PlanBuilder& plan) : plan_(plan) {}

  void then(std::optional<Step> step);
  bool is_empty() const { return last_.empty(); }
  template <typename Steps>
  void then_each(const Steps& steps) {
    for (const auto& step : steps) {
      then(step);
    }
  }

 private:
  PlanBuilder& plan_;
  std::vector<std::size_t> last_;
};

}  // namespace rdma_qos
