#include "rdma_qos/profile/targets.hpp"

namespace rdma_qos {
namespace {

constexpr Priority kDefaultRdmaPriority{5};
constexpr Priority kDefaultCnpPriority{6};

template <typename T>
std::optional<T> resolve(const Keepable<T>& key, const std::optional<T>& when_absent) {
  if (key.keep) {
    return std::nullopt;
  }
  return key.value ? key.value : when_absent;
}

std::optional<TrafficMarking> resolve_marking(const Keepable<Marking>& key, Priority when_absent) {
  if (key.keep) {
    return std::nullopt;
  }
  const Marking marking = key.value.value_or(Marking{});
  const std::optional<Dscp> dscp = marking.tos ? dscp_of(*marking.tos) : marking.dscp;
  const Priority priority = marking.priority.value_or(dscp ? default_priority(*dscp) : when_absent);
  return TrafficMarking{priority, dscp.value_or(default_dscp(priority))};
}

DscpRules with_marked_traffic(DscpRules rules, const Targets& targets) {
  for (const std::optional<TrafficMarking>& marking : {targets.rdma, targets.cnp}) {
    if (marking) {
      rules.pairs.emplace(marking->dscp, marking->priority);
    }
  }
  return rules;
}

void resolve_tuning(const Group& group, Targets& targets) {
  targets.cable_length = group.cable_length.value;
  if (group.traffic_classes.value) {
    targets.traffic_classes = with_unlisted_priorities(*group.traffic_classes.value);
  }
  targets.keeps_traffic_classes = group.traffic_classes.keep;
  if (group.buffers.value) {
    targets.buffers = with_unlisted_priorities(*group.buffers.value);
  }
  if (group.dcqcn.value) {
    targets.dcqcn = *group.dcqcn.value;
    std::erase_if(targets.dcqcn, [](const auto& driver) { return driver.second.empty(); });
  }
  targets.pfc_storm_timeout = group.pfc_storm_timeout.value;
  targets.mtu = group.mtu.value;
}

SettingSet required_settings(const Group& group, const Targets& targets) {
  SettingSet required{Setting::kTrust, Setting::kDscpMap, Setting::kPfc, Setting::kCmaRoceTos};
  if (group.ecn.value) {
    required.insert({Setting::kEcnNp, Setting::kEcnRp});
  }
  if (group.cnp.value.value_or(Marking{}) != Marking{}) {
    required.insert({Setting::kCnpDscp, Setting::kCnpPriority});
  }
  // A driver that has no override already complies with `force_tos: false`.
  if (group.force_tos.value.value_or(false)) {
    required.insert(Setting::kForceTos);
  }
  if (group.roce_mode.value) {
    required.insert(Setting::kRoceMode);
  }
  if (group.global_pause.value) {
    required.insert(Setting::kGlobalPause);
  }
  if (group.dcbx.value) {
    required.insert(Setting::kDcbx);
  }
  for (const auto& [setting, has_value] : {
           std::pair{Setting::kCableLength, targets.cable_length.has_value()},
           std::pair{Setting::kTrafficClasses, targets.traffic_classes.has_value()},
           std::pair{Setting::kBuffers, targets.buffers.has_value()},
           std::pair{Setting::kDcqcn, !targets.dcqcn.empty()},
           std::pair{Setting::kPfcStormTimeout, targets.pfc_storm_timeout.has_value()},
           std::pair{Setting::kMtu, targets.mtu.has_value()},
       }) {
    if (has_value) {
      required.insert(setting);
    }
  }
  for (const Setting setting : group.optional) {
    required.erase(setting);
  }
  return required;
}

}  // namespace

Targets targets_of(const Group& group) {
  Targets targets;
  targets.rdma = resolve_marking(group.rdma, kDefaultRdmaPriority);
  targets.cnp = resolve_marking(group.cnp, kDefaultCnpPriority);

  std::optional<PrioritySet> rdma_priority;
  if (targets.rdma) {
    const std::optional<Tos> tos = group.rdma.value.value_or(Marking{}).tos;
    targets.tos = TosTarget{tos.value_or(tos_of(targets.rdma->dscp)), tos.has_value()};
    rdma_priority = PrioritySet{targets.rdma->priority};
  }

  targets.trust = resolve(group.trust, {Trust::kDscp});
  if (targets.trust == Trust::kDscp && !group.dscp_map.keep) {
    targets.dscp_map = with_marked_traffic(group.dscp_map.value.value_or(DscpRules{}), targets);
  }

  targets.pfc = resolve(group.pfc, rdma_priority);
  const bool lossless = targets.pfc && !targets.pfc->empty();
  targets.global_pause =
      resolve(group.global_pause, lossless ? std::optional(false) : std::nullopt);

  if (const std::optional<PrioritySet> on = resolve(group.ecn, rdma_priority)) {
    targets.ecn = PrioritySwitches{*on, group.ecn.value ? PrioritySet::all() - *on : PrioritySet()};
  }

  if (targets.tos || group.force_tos.value == false) {
    targets.force_tos = resolve(group.force_tos, {true});
  }
  targets.roce_mode = resolve(group.roce_mode, {RoceMode::kV2});
  targets.host_dcbx = group.dcbx.value.has_value();
  targets.disruptive_changes = group.disruptive_changes.value_or(DisruptiveChanges::kNow);
  targets.vfs_inherit = !group.vfs.keep;
  targets.source_routing = group.source_routing.value.value_or(false);
  resolve_tuning(group, targets);

  targets.required = required_settings(group, targets);
  targets.optional = group.optional;
  return targets;
}

}  // namespace rdma_qos
