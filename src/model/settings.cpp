#include "rdma_qos/model/settings.hpp"

#include <algorithm>
#include <array>

namespace rdma_qos {
namespace {

struct SettingFacts {
  Setting setting;
  std::string_view name;
  Scope scope;
};

constexpr std::array kSettings{
    SettingFacts{Setting::kDcbx, "dcbx", Scope::kPort},
    SettingFacts{Setting::kTrust, "trust", Scope::kPort},
    SettingFacts{Setting::kDscpMap, "dscp_map", Scope::kPort},
    SettingFacts{Setting::kPfc, "pfc", Scope::kPort},
    SettingFacts{Setting::kGlobalPause, "global_pause", Scope::kPort},
    SettingFacts{Setting::kPfcStormTimeout, "pfc_storm_timeout", Scope::kPort},
    SettingFacts{Setting::kCableLength, "cable_length", Scope::kPort},
    SettingFacts{Setting::kTrafficClasses, "traffic_classes", Scope::kPort},
    SettingFacts{Setting::kBuffers, "buffers", Scope::kPort},
    SettingFacts{Setting::kMtu, "mtu", Scope::kPort},
    SettingFacts{Setting::kSourceRouting, "source_routing", Scope::kPort},
    SettingFacts{Setting::kEcnNp, "ecn_np", Scope::kCongestionControl},
    SettingFacts{Setting::kEcnRp, "ecn_rp", Scope::kCongestionControl},
    SettingFacts{Setting::kCnpDscp, "cnp_dscp", Scope::kCongestionControl},
    SettingFacts{Setting::kCnpPriority, "cnp_priority", Scope::kCongestionControl},
    SettingFacts{Setting::kDcqcn, "dcqcn", Scope::kCongestionControl},
    SettingFacts{Setting::kCmaRoceTos, "cma_roce_tos", Scope::kRdmaDevice},
    SettingFacts{Setting::kRoceMode, "roce_mode", Scope::kRdmaDevice},
    SettingFacts{Setting::kForceTos, "force_tos", Scope::kRdmaDevice},
    SettingFacts{Setting::kTcpEcn, "tcp_ecn", Scope::kHost},
};

const SettingFacts& facts_of(Setting setting) {
  return *std::find_if(kSettings.begin(), kSettings.end(),
                       [&](const SettingFacts& facts) { return facts.setting == setting; });
}

}  // namespace

std::string_view name_of(Setting setting) {
  return facts_of(setting).name;
}

Scope scope_of(Setting setting) {
  return facts_of(setting).scope;
}

std::optional<Setting> setting_named(std::string_view name) {
  for (const SettingFacts& facts : kSettings) {
    if (facts.name == name) {
      return facts.setting;
    }
  }
  return std::nullopt;
}

std::vector<Setting> all_settings() {
  std::vector<Setting> settings;
  settings.reserve(kSettings.size());
  for (const SettingFacts& facts : kSettings) {
    settings.push_back(facts.setting);
  }
  return settings;
}

}  // namespace rdma_qos
