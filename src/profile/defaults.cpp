#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {
namespace {

constexpr Priority kDefaultCnpPriority{6};

std::optional<TrafficMarking> resolve_marking(const Keepable<Marking>& key,
                                              std::optional<Priority> when_absent = {}) {
  const Marking marking = key.value.value_or(Marking{});
  const std::optional<Dscp> dscp = marking.tos ? dscp_of(*marking.tos) : marking.dscp;
  const std::optional<Priority> priority = marking.priority ? marking.priority
                                           : dscp           ? default_priority(*dscp)
                                                            : when_absent;
  if (key.keep || !priority) {
    return std::nullopt;
  }
  return TrafficMarking{*priority, dscp.value_or(default_dscp(*priority))};
}

/// Completes what a key says in short. Unknown if it asks for nothing.
Value spelled_out(const Value& written) {
  const Overloaded complete{
      [](const TrafficClasses& classes) -> Value { return with_unlisted_priorities(classes); },
      [](const std::vector<Buffer>& buffers) -> Value { return with_unlisted_priorities(buffers); },
      [](DcqcnByDriver drivers) {
        std::erase_if(drivers, [](const auto& driver) { return driver.second.empty(); });
        return drivers.empty() ? Value() : Value(drivers);
      },
      [&](const auto&) { return written; }};
  return std::visit(complete, written);
}

void add_markings(const Group& group, Desired& desired) {
  SettingValues& values = desired.values;
  desired.rdma = resolve_marking(group.rdma);
  desired.cnp = resolve_marking(group.cnp, kDefaultCnpPriority);
  if (desired.rdma) {
    const std::optional<Tos> tos = group.rdma.value.value_or(Marking{}).tos;
    values[Setting::kCmaRoceTos] = tos.value_or(tos_of(desired.rdma->dscp));
    desired.exact_tos = tos.has_value();
  }
  if (desired.cnp) {
    values[Setting::kCnpDscp] = desired.cnp->dscp;
    values[Setting::kCnpPriority] = desired.cnp->priority;
  }
  const Marking cnp = group.cnp.value.value_or(Marking{});
  desired.cnp_is_spelled_out = cnp.priority && (cnp.dscp || cnp.tos);
  if (cnp != Marking{}) {
    desired.required.insert({Setting::kCnpDscp, Setting::kCnpPriority});
  }
  if (const std::optional<PrioritySet> on = group.ecn.value) {
    values[Setting::kEcnNp] = values[Setting::kEcnRp] =
        PrioritySwitches{*on, PrioritySet::all() - *on};
    desired.required.insert({Setting::kEcnNp, Setting::kEcnRp});
  } else if (desired.rdma && !group.ecn.keep) {
    values[Setting::kEcnNp] = values[Setting::kEcnRp] = PrioritySwitches{{desired.rdma->priority}};
  }
}

/// A setting that is kept is in `values` still, and so gets no default.
void add_defaults(Desired& desired) {
  SettingValues& values = desired.values;
  values.insert({{Setting::kTrust, Trust::kDscp},
                 {Setting::kDscpMap, DscpRules{}},
                 {Setting::kRoceMode, RoceMode::kV2},
                 {Setting::kForceTos, true}});
  if (desired.rdma) {
    values.emplace(Setting::kPfc, PrioritySet{desired.rdma->priority});
  }
  if (desired.is_lossless()) {
    values.emplace(Setting::kGlobalPause, GlobalPause{});
  }
  if (values[Setting::kForceTos] == Value(true)) {
    values[Setting::kForceTos] = desired.value(Setting::kCmaRoceTos);
  }
  auto* const rules = std::get_if<DscpRules>(&values[Setting::kDscpMap]);
  for (const std::optional<TrafficMarking>& marking : {desired.rdma, desired.cnp}) {
    if (rules != nullptr && marking) {
      rules->pairs.emplace(marking->dscp, marking->priority);
    }
  }
  if (desired.trust() != Trust::kDscp) {
    values.erase(Setting::kDscpMap);
  }
  std::erase_if(values, [](const auto& entry) {
    return info_of(entry.first).kind == ValueKind::kSwitch && entry.second == Value(false);
  });
}

}  // namespace

Desired desired_of(const Group& group) {
  Desired desired{
      .required = {Setting::kTrust, Setting::kDscpMap, Setting::kPfc, Setting::kCmaRoceTos},
      .optional = group.optional};
  for (const auto& [setting, written] : group.settings) {
    const Value& value = desired.values[setting] = spelled_out(written);
    if (!is_known(written)) {
      desired.kept.insert(setting);
    } else if (is_known(value) && value != Value(false)) {
      // A driver that lacks a switch already complies with false.
      desired.required.insert(setting);
    }
  }
  add_markings(group, desired);
  add_defaults(desired);
  std::erase_if(desired.values, [](const auto& entry) { return !is_known(entry.second); });
  std::erase_if(desired.required,
                [&](Setting setting) { return group.optional.contains(setting); });
  return desired;
}

}  // namespace rdma_qos
