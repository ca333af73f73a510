#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "rdma_qos/model/value.hpp"

namespace rdma_qos {

/// In the order in which reports list them.
enum class Setting {
  kDcbx,
  kTrust,
  kDscpMap,
  kPfc,
  kGlobalPause,
  kPfcStormTimeout,
  kCableLength,
  kTrafficClasses,
  kBuffers,
  kMtu,
  kVlanPriority,
  kSourceRouting,
  kEcnNp,
  kEcnRp,
  kCnpDscp,
  kCnpPriority,
  kDcqcn,
  kCmaRoceTos,
  kRoceMode,
  kForceTos,
  kTcpEcn,
};

using SettingSet = std::set<Setting>;

/// What holds a setting, and so which events reset it.
enum class Scope {
  kPort,
  /// Set for a port, but some drivers keep it with the RDMA device.
  kCongestionControl,
  kRdmaDevice,
  kHost
};

/// The type of a setting's `Value`, which decides how it is parsed, printed and saved.
enum class ValueKind {
  kNumber,
  kSwitch,
  kPriority,
  kDscp,
  kTos,
  /// A `Tos`, or false for none.
  kForcedTos,
  kTrust,
  kRoceMode,
  kDcbxMode,
  kPause,
  kStormTimeout,
  kPriorities,
  kPrioritySwitches,
  kDscpMap,
  kClasses,
  kBuffers,
  kDcqcn,
};

/// What a profile may say for a `kNumber`.
struct NumberRange {
  std::string_view what;
  unsigned least = 0;
  unsigned most = 0;
  /// The spellings of its unit, between spaces; messages use the first.
  std::string_view units;
  std::string_view example;
};

struct SettingInfo {
  Setting id;
  /// In JSON, the journal, saved files and a group's `optional`.
  std::string_view name;
  /// The profile's key: its name, unless `rdma`, `cnp` or `ecn` decides it.
  std::string_view key;
  Scope scope;
  ValueKind kind;
  /// What a new card has, unless its driver says otherwise.
  Value factory_value;
  /// A group without the key still asks for something, so only `keep` leaves the setting alone.
  bool has_default = false;
  NumberRange range;
};

/// In the order in which a profile's keys are printed.
const std::vector<SettingInfo>& setting_table();

const SettingInfo& info_of(Setting setting);
std::string_view name_of(Setting setting);
SettingSet settings_in(const std::set<Scope>& scopes);

/// Between a value and the one number that files have for it. Unknown or empty if there is none.
Value value_of_number(Setting setting, std::uint64_t number);
std::optional<std::uint64_t> number_of_value(Setting setting, const Value& value);

using SettingValues = std::map<Setting, Value>;

/// Unknown if there is none.
Value value_in(const SettingValues& values, Setting setting);

}  // namespace rdma_qos
