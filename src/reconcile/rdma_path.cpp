#include "reconcile/rdma_path.hpp"

namespace rdma_qos {
namespace {

template <typename T>
std::optional<T> part_of(const SettingValues& path, Setting setting) {
  return value_as<T>(value_in(path, setting));
}

/// The priority comes from a VLAN's tag, which is read for the profile's class only.
Losslessness under_pcp(Tos tos, const SettingValues& path, const SettingValues& before,
                       const Member& port) {
  const Desired& desired = port.desired;
  if (tos == Tos(0) && !contains(port.nic.uppers, "vlan", &Link::kind)) {
    return Losslessness::kLossy;
  }
  const bool has_arrived =
      desired.trust() != Trust::kDscp && desired.rdma && desired.rdma->dscp == dscp_of(tos);
  if (!has_arrived && part_of<Trust>(before, Setting::kTrust) != Trust::kPcp) {
    return Losslessness::kUnknown;
  }
  const PrioritySet tagged = has_arrived
                                 ? PrioritySet{part_of<Priority>(path, Setting::kVlanPriority)
                                                   .value_or(desired.rdma->priority)}
                                 : pfc_of(before);
  return !tagged.empty() && (tagged - pfc_of(path)).empty() ? Losslessness::kLossless
                                                            : Losslessness::kLossy;
}

}  // namespace

const SettingSet& path_settings() {
  static const SettingSet settings{Setting::kTrust,       Setting::kDscpMap,    Setting::kPfc,
                                   Setting::kGlobalPause, Setting::kCmaRoceTos, Setting::kForceTos,
                                   Setting::kVlanPriority};
  return settings;
}

SettingValues path_of(const Plan& plan, const SettingSet& written) {
  SettingValues path;
  for (const Setting setting : path_settings()) {
    const Row* const row = find_row(plan.rows, setting);
    if (row == nullptr) {
      path[setting] = value_in(plan.unmanaged, setting);
    } else if (row->status() != Status::kUnsupported) {
      path[setting] = written.contains(setting) ? row->desired : row->actual;
    } else if (setting == Setting::kTrust) {
      path[setting] = Trust::kPcp;
    }
  }
  // After a refusal, the kernel can list an entry that the firmware lacks.
  const Row* const trust = find_row(plan.rows, Setting::kTrust);
  if (plan.app_table != AppTableState::kValid &&
      (trust == nullptr || trust->source != Source::kFirmware) &&
      !written.contains(Setting::kDscpMap) &&
      part_of<Trust>(path, Setting::kTrust) == Trust::kDscp) {
    path[Setting::kTrust] = Value();
  }
  return path;
}

std::optional<Tos> class_of(const SettingValues& path) {
  const std::optional<Tos> forced = part_of<Tos>(path, Setting::kForceTos);
  return forced ? forced : part_of<Tos>(path, Setting::kCmaRoceTos);
}

SettingValues with_class(SettingValues path, Tos tos) {
  path[Setting::kForceTos] = tos;
  return path;
}

std::optional<Priority> priority_of_class(const SettingValues& path) {
  const std::optional<Tos> tos = class_of(path);
  const std::optional<DscpMap> map = part_of<DscpMap>(path, Setting::kDscpMap);
  return tos && map && part_of<Trust>(path, Setting::kTrust) != Trust::kPcp
             ? (*map)[dscp_of(*tos).value()]
             : std::nullopt;
}

PrioritySet pfc_of(const SettingValues& path) {
  return part_of<PrioritySet>(path, Setting::kPfc).value_or(PrioritySet());
}

bool is_paused(const SettingValues& path) {
  return part_of<GlobalPause>(path, Setting::kGlobalPause).value_or(GlobalPause{}).is_on();
}

std::bitset<Dscp::kCount> lossless_dscps(const SettingValues& path) {
  std::bitset<Dscp::kCount> lossless;
  const std::optional<DscpMap> map = part_of<DscpMap>(path, Setting::kDscpMap);
  if (map && part_of<Trust>(path, Setting::kTrust) != Trust::kPcp) {
    const PrioritySet pfc = pfc_of(path);
    for (std::size_t dscp = 0; dscp < map->size(); ++dscp) {
      const std::optional<Priority> priority = (*map)[dscp];
      lossless[dscp] = priority && pfc.contains(*priority);
    }
  }
  return lossless;
}

Losslessness losslessness_of(const SettingValues& path, const SettingValues& before,
                             const Member& port) {
  using enum Losslessness;
  const std::optional<PrioritySet> pfc = part_of<PrioritySet>(path, Setting::kPfc);
  const std::optional<Trust> trust = part_of<Trust>(path, Setting::kTrust);
  const std::optional<Tos> tos = class_of(path);
  // An RDMA device starts with class 0.
  if (pfc ? pfc->empty() : tos == Tos(0)) {
    return kLossy;
  }
  if (!pfc || !tos) {
    return kUnknown;
  }
  if (trust == Trust::kPcp) {
    return under_pcp(*tos, path, before, port);
  }
  // A DSCP that is not listed may have its default priority, or none.
  const std::optional<Priority> priority = priority_of_class(path);
  if (is_known(value_in(path, Setting::kDscpMap)) &&
      !pfc->contains(priority.value_or(default_priority(dscp_of(*tos))))) {
    return kLossy;
  }
  return priority && trust ? kLossless : kUnknown;
}

}  // namespace rdma_qos
