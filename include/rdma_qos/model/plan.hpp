#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/base/log.hpp"
#include "rdma_qos/model/action.hpp"
#include "rdma_qos/model/desired.hpp"

namespace rdma_qos {

/// From best to worst; a NIC takes the worst status of the settings that count.
enum class Status {
  kUnmanaged,
  kOk,
  kUnreadable,
  kUnsupported,
  kPending,
  kDrift,
  kContested,
  kFailed,
  kMissing
};

std::string_view name_of(Status status);

/// What programs may branch on, so that none has to read the words of a reason.
enum class Cause {
  kOther,
  /// `disruptive_changes` holds it, or what it waits for.
  kHeld,
  /// A write of ours has taken the link away.
  kBounced,
  /// A harmless write has failed once or twice, as it can beside a network manager at work.
  kRetrying,
  /// Kernel lockdown closes the file that holds it.
  kLockdown,
  /// The priority is in the VLAN tag, and the port has no VLAN.
  kUntagged,
};

/// A status with its explanation.
struct Condition {
  Status status = Status::kOk;
  std::string reason;
  std::string remedy;
  Cause cause = Cause::kOther;

  bool operator==(const Condition&) const = default;
};

inline constexpr const char* kRemedyForFailedRead =
    "try again; if it lasts, reload the driver. journalctl -k may have its reason";

enum class Source { kUsual, kDriver, kFirmware };

std::string_view name_of(Source source);

/// One setting, desired beside actual.
struct Row {
  Setting setting = Setting::kTrust;
  /// The interface or RDMA device that holds it.
  std::string target;
  Value desired;
  Value actual;
  Condition condition;
  /// False when a status other than `ok` does the verdict no harm.
  bool counts = true;
  /// Given only where a setting's usual read shows the driver's memory, or nothing.
  Source source = Source::kUsual;

  Status status() const { return condition.status; }
};

/// "pfc is none, should be 5", or only the name if it was not read.
std::string describe(const Row& row);

/// Null if there is none for the setting.
const Row* find_row(const std::vector<Row>& rows, Setting setting);

/// Whether the kernel's application table still matches the hardware after failed writes.
enum class AppTableState {
  kValid,
  /// It may differ from the hardware until it is written again from scratch.
  kNeedsRewrite,
  /// Only a driver reload brings the two together again.
  kNeedsReload,
};

/// What earlier visits can tell a driver.
struct PriorState {
  AppTableState app_table = AppTableState::kValid;
  /// Each setting's value as text, as it was last read or written.
  std::map<Setting, std::string> last_values;
  /// The settings of a staged step that did not finish. Reading them shows what was staged.
  SettingSet unapplied;
  /// Earlier in this visit: the settings that were found changed, and those that were written.
  SettingSet just_changed;
  SettingSet just_written;
};

struct Step {
  std::string description;
  Action action;
  SettingSet serves;
  /// The earlier steps, by position, that must have succeeded.
  std::vector<std::size_t> needs;
  bool may_interrupt = false;
  /// Unless this is `kValid`, the table needs a rewrite from the start of this step until one that
  /// makes it valid.
  AppTableState table_if_refused = AppTableState::kValid;
  bool makes_table_valid = false;
  /// Its writes take effect only with the last of them.
  bool is_staged = false;
  /// The driver would set the link up as a side effect.
  bool needs_link_up = false;
  /// One of the run of writes that takes RDMA traffic from one lossless priority to another. It is
  /// not tried once another of them has failed.
  bool is_part_of_move = false;
  /// The likely cause of a refusal, for which a driver gives only an errno.
  std::string hint;
};

/// "set pfc to 3 (may interrupt traffic)".
std::string describe(const Step& step);

/// A path whose appearance, which raises no event, is a reason to look again.
struct AwaitedPath {
  std::string path;
  /// False when it is probably never coming.
  bool expected = true;
};

struct Plan {
  std::vector<Row> rows;
  std::vector<Step> steps;
  /// What was read of settings that the profile leaves alone.
  SettingValues unmanaged;
  /// Why others of them could not be read, although the driver has them.
  std::map<Setting, Condition> unread;
  Knobs knobs;
  std::vector<AwaitedPath> awaited;
  /// The prior's, or more if this read gives grounds for it.
  AppTableState app_table = AppTableState::kValid;
  /// A read failed in a way that may pass by itself.
  bool worth_rereading = false;
  /// The device was renamed during the read, so these values may be another device's.
  bool stale = false;
  /// Other owners of these settings that the driver knows of.
  std::vector<Condition> other_owners;
  /// As in `NicReport`.
  std::string warning;
  /// A lossless buffer, left alone by the profile, that cannot hold its headroom.
  std::string short_buffer;

  /// Nothing can be concluded from it about the port's path.
  bool is_in_doubt() const {
    return stale || (worth_rereading && contains(rows, Status::kUnreadable, &Row::status));
  }
};

}  // namespace rdma_qos
