#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {

/// Why a device was looked at.
enum class Trigger {
  kPeriodicCheck,
  kLinkEvent,
  kDcbEvent,
  kDeviceAdded,
  kReload,
  kStart,
  kOnce,
  kRestore
};

std::string_view name_of(Trigger trigger);

/// What a write did.
struct Change {
  Setting setting = Setting::kTrust;
  std::string target;
  Value from;
  Value to;
  /// False if the device was renamed, or a read failed, straight after the write.
  bool was_read_back = true;
};

/// What is logged before a write, because the process may not live to read it back.
struct Notice {
  std::string text;
  /// Empty for a caution.
  std::optional<Change> change;
};

/// The settings of one NIC, or of the host.
struct SettingsReport {
  std::vector<Row> rows;
  SettingValues unmanaged;
  /// As in `Plan`.
  std::map<Setting, Condition> unread;
  std::string short_buffer;
  std::vector<Change> changes;
  /// The steps that are still to be run.
  std::vector<Step> steps;
  /// What they would do to a running host, beside interrupting this port.
  std::vector<std::string> cautions;
  /// When a write that is held back is next tried.
  std::optional<Time> next_attempt;
  /// How often since boot a setting that had been right was put right again.
  unsigned repairs = 0;
  /// Other owners of these settings that the driver knows of.
  std::vector<Condition> other_owners;
  /// Whether a new connection would be lossless as things are; empty if that cannot be told.
  std::optional<bool> is_lossless;
  /// Who or what keeps a change from running; empty if none is held.
  std::string held_by;

  /// What was read of a setting, whether the profile sets it or leaves it alone.
  Value actual(Setting setting) const;
};

/// Settings that are not `ok`, for one and the same reason.
struct Problem {
  Condition condition;
  bool counts = true;
  /// What it says of each: "pfc is none, should be 5", or only the name.
  std::vector<std::string> settings;
};

std::vector<Problem> problems_in(std::vector<Row> rows);

struct NicReport {
  std::string name;
  /// Empty for a NIC in no group.
  std::string group;
  std::string driver;
  std::string pci;
  std::string rdma_device;
  /// For a VF, the name of its PF.
  std::string parent;
  /// What is the matter with the NIC as a whole, apart from its settings.
  Condition condition;
  bool counts = true;
  /// Something that is as the profile says, but probably not as it was meant.
  std::string warning;
  SettingsReport settings;

  Status status() const;
  /// Whether it is out of sync only because a change is held.
  bool is_held() const;
};

/// A group with the wrong number of ports.
struct GroupProblem {
  std::string group;
  Condition condition;
};

struct Report {
  SettingsReport host;
  std::vector<NicReport> nics;
  std::vector<GroupProblem> groups;
  /// Empty when that cannot be told.
  std::optional<bool> daemon_running;
  bool observing = false;
  /// What is desired is what was there before the first change.
  bool restoring = false;
};

enum class Verdict { kInSync, kUnknown, kWrong };

Verdict verdict_of(Status status);
Verdict verdict_of(const Report& report);
/// The worst status among the rows that count.
Status status_of(const SettingsReport& findings);
/// Whether the host is out of sync only because changes are held.
bool is_held(const Report& report);
bool has_changes(const Report& report);
bool has_steps(const Report& report);

}  // namespace rdma_qos
