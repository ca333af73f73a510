#include "rdma_qos/model/settings.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint64_t kNoForcedTos = Tos::kCount;

template <typename Number>
Value bounded_or(std::uint64_t number, const Value& otherwise = {}) {
  const std::optional<Number> value = Number::from(number);
  return value ? Value(*value) : otherwise;
}

}  // namespace

const std::vector<SettingInfo>& setting_table() {
  using S = Setting;
  using V = ValueKind;
  using enum Scope;
  constexpr bool kHasDefault = true;
  constexpr PrioritySwitches kAllOff{.off = PrioritySet::all()};
  constexpr NumberRange kMetres{"a length", 1, 999, "metres m metre meter meters", "30m"};
  constexpr NumberRange kMtuBytes{"an MTU", 68, 65535, "bytes b", "9000"};
  static const std::vector<SettingInfo> kTable{
      {S::kCmaRoceTos, "cma_roce_tos", "rdma", kRdmaDevice, V::kTos, Tos(0), kHasDefault},
      {S::kCnpDscp, "cnp_dscp", "cnp", kCongestionControl, V::kDscp, Dscp(48), kHasDefault},
      {S::kCnpPriority, "cnp_priority", "cnp", kCongestionControl, V::kPriority, Priority(6),
       kHasDefault},
      {S::kTrust, "trust", "trust", kPort, V::kTrust, Trust::kPcp, kHasDefault},
      {S::kDscpMap, "dscp_map", "dscp_map", kPort, V::kDscpMap, DscpMap{}, kHasDefault},
      {S::kPfc, "pfc", "pfc", kPort, V::kPriorities, PrioritySet(), kHasDefault},
      {S::kEcnNp, "ecn_np", "ecn", kCongestionControl, V::kPrioritySwitches, kAllOff, kHasDefault},
      {S::kEcnRp, "ecn_rp", "ecn", kCongestionControl, V::kPrioritySwitches, kAllOff, kHasDefault},
      {S::kForceTos, "force_tos", "force_tos", kRdmaDevice, V::kForcedTos, false, kHasDefault},
      {S::kRoceMode, "roce_mode", "roce_mode", kRdmaDevice, V::kRoceMode, RoceMode::kV2,
       kHasDefault},
      {S::kGlobalPause, "global_pause", "global_pause", kPort, V::kPause, GlobalPause{true, true},
       kHasDefault},
      {S::kDcbx, "dcbx", "dcbx", kPort, V::kDcbxMode},
      {S::kCableLength, "cable_length", "cable_length", kPort, V::kNumber, {}, false, kMetres},
      {S::kTrafficClasses,
       "traffic_classes",
       "traffic_classes",
       kPort,
       V::kClasses,
       {},
       kHasDefault},
      {S::kBuffers, "buffers", "buffers", kPort, V::kBuffers},
      {S::kDcqcn, "dcqcn", "dcqcn", kCongestionControl, V::kDcqcn},
      {S::kPfcStormTimeout, "pfc_storm_timeout", "pfc_storm_timeout", kPort, V::kStormTimeout,
       StormTimeout{}},
      {S::kMtu, "mtu", "mtu", kPort, V::kNumber, std::uint64_t{1500}, false, kMtuBytes},
      {S::kSourceRouting, "source_routing", "source_routing", kPort, V::kSwitch},
      {S::kVlanPriority, "vlan_priority", "vlan_priority", kPort, V::kSwitch},
      {S::kTcpEcn, "tcp_ecn", "tcp_ecn", kHost, V::kNumber},
  };
  return kTable;
}

const SettingInfo& info_of(Setting setting) {
  return *std::ranges::find(setting_table(), setting, &SettingInfo::id);
}

std::string_view name_of(Setting setting) {
  return info_of(setting).name;
}

SettingSet settings_in(const std::set<Scope>& scopes) {
  SettingSet settings;
  for (const SettingInfo& info : setting_table()) {
    if (scopes.contains(info.scope)) {
      settings.insert(info.id);
    }
  }
  return settings;
}

// Saved files hold these numbers, so they are fixed for life.
Value value_of_number(Setting setting, std::uint64_t number) {
  switch (info_of(setting).kind) {
    case ValueKind::kNumber:
      return number;
    case ValueKind::kSwitch:
      return number != 0;
    case ValueKind::kPriority:
      return bounded_or<Priority>(number);
    case ValueKind::kDscp:
      return bounded_or<Dscp>(number);
    case ValueKind::kTos:
      return bounded_or<Tos>(number);
    case ValueKind::kForcedTos:
      return bounded_or<Tos>(number, false);
    case ValueKind::kTrust:
      return number != 0 ? Trust::kDscp : Trust::kPcp;
    case ValueKind::kRoceMode:
      return number == 1 ? RoceMode::kV1 : RoceMode::kV2;
    case ValueKind::kPause:
      return GlobalPause{(number & 1U) != 0, (number & 2U) != 0};
    case ValueKind::kStormTimeout:
      return StormTimeout::from_number(number);
    case ValueKind::kPriorities:
      return PrioritySet::from_mask(static_cast<unsigned>(number));
    default:
      return {};
  }
}

std::optional<std::uint64_t> number_of_value(Setting setting, const Value& value) {
  using Number = std::optional<std::uint64_t>;
  const bool is_forced_tos = info_of(setting).kind == ValueKind::kForcedTos;
  const Overloaded number_of{
      [](std::uint64_t number) -> Number { return number; },
      [&](bool on) -> Number { return is_forced_tos ? kNoForcedTos
                                      : on          ? 1
                                                    : 0; },
      []<BoundedNumber T>(const T& number) -> Number { return number.value(); },
      [](Trust trust) -> Number { return trust == Trust::kDscp ? 1 : 0; },
      [](RoceMode mode) -> Number { return mode == RoceMode::kV2 ? 2 : 1; },
      [](GlobalPause pause) -> Number { return pause.directions(); },
      [](StormTimeout timeout) -> Number { return timeout.number(); },
      [](PrioritySet priorities) -> Number { return priorities.mask(); },
      []<typename T>(const T&) -> Number { return std::nullopt; }};
  return std::visit(number_of, value);
}

Value value_in(const SettingValues& values, Setting setting) {
  const auto found = values.find(setting);
  return found != values.end() ? found->second : Value();
}

}  // namespace rdma_qos
