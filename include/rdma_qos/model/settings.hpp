#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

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

/// The public name, as in JSON, the journal and a profile's `optional`.
std::string_view name_of(Setting setting);
std::optional<Setting> setting_named(std::string_view name);
Scope scope_of(Setting setting);
std::vector<Setting> all_settings();

}  // namespace rdma_qos
