#include "commands/capture/description.hpp"

#include <algorithm>

#include "commands/capture/fallbacks.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/common/factory.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/profile/load.hpp"
#include "rdma_qos/profile/print.hpp"
#include "rdma_qos/profile/targets.hpp"

namespace rdma_qos {
namespace {

Marking shortest_marking(Priority priority, Tos tos) {
  const Dscp dscp = dscp_of(tos);
  if (ecn_bits(tos) != 0) {
    return {.priority = priority, .tos = tos};
  }
  return {.priority = priority,
          .dscp = dscp == default_dscp(priority) ? std::nullopt : std::optional(dscp)};
}

DscpMap in_force(const Nic& nic, const DscpMap& listed) {
  DscpMap map = unlisted_dscps(nic);
  for (std::size_t dscp = 0; dscp < map.size(); ++dscp) {
    map[dscp] = listed[dscp] ? listed[dscp] : map[dscp];
  }
  return map;
}

class Describer {
 public:
  Describer(const Nic& nic, const Readings& readings)
      : nic_(nic),
        readings_(readings),
        listed_(read<DscpMap>(Setting::kDscpMap).value_or(DscpMap{})),
        map_(in_force(nic, listed_)) {}

  Group describe() {
    group_.nics = {Selector{.kind = Selector::Kind::kAll}};
    describe_rdma();
    if (nic_.is_vf()) {
      if (group_.rdma.keep) {
        keep(group_.pfc);
        keep(group_.ecn);
      }
      return group_;
    }
    describe_flow_control();
    describe_ecn();
    describe_dscp_table();
    describe_tuning();
    return group_;
  }

 private:
  template <typename T>
  [[nodiscard]] std::optional<T> read(Setting setting) const {
    const auto found = readings_.values.find(setting);
    const T* const value =
        found == readings_.values.end() ? nullptr : std::get_if<T>(&found->second);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  template <typename T>
  [[nodiscard]] std::optional<T> tuned(Setting setting) const {
    const std::optional<T> value = read<T>(setting);
    return value && !is_factory_value(nic_, setting, *value) ? value : std::nullopt;
  }

  [[nodiscard]] bool trusts_dscp() const { return read<Trust>(Setting::kTrust) == Trust::kDscp; }

  /// A device can have values that a profile refuses, such as shares that do not total 100.
  template <typename T>
  bool set_if_valid(Keepable<T> Group::*key, const std::optional<T>& value) {
    Group candidate = group_;
    candidate.name = "candidate";
    (candidate.*key) = {.value = value};
    const bool is_valid =
        value && parse_profile(profile_as_short_yaml({.groups = {candidate}}), "").profile;
    if (is_valid) {
      (group_.*key) = {.value = value};
    }
    return is_valid;
  }

  [[nodiscard]] Priority priority_for(Dscp dscp) const {
    if (trusts_dscp()) {
      return map_[dscp.value()].value_or(default_priority(dscp));
    }
    const std::vector<Priority> lossless =
        read<PrioritySet>(Setting::kPfc).value_or(PrioritySet()).members();
    return lossless.size() == 1 ? lossless.front() : default_priority(dscp);
  }

  void describe_rdma() {
    if (readings_.unread.contains(Setting::kRoceMode)) {
      keep(group_.roce_mode);
    } else {
      group_.roce_mode.value = tuned<RoceMode>(Setting::kRoceMode);
    }
    const std::optional<Tos> tos = tuned<Tos>(Setting::kCmaRoceTos);
    if (!tos) {
      keep(group_.rdma);
      return;
    }
    const std::optional<Tos> forced = read<Tos>(Setting::kForceTos);
    const Marking marking = shortest_marking(priority_for(dscp_of(*tos)), *tos);
    if (marking != Marking{.priority = targets_of({}).rdma->priority}) {
      group_.rdma.value = marking;
    }
    if (read<bool>(Setting::kForceTos)) {
      group_.force_tos.value = false;
    } else if (readings_.unread.contains(Setting::kForceTos) || (forced && forced != tos)) {
      keep(group_.force_tos);
    }
  }

  void describe_flow_control() {
    const std::optional<PrioritySet> pfc = read<PrioritySet>(Setting::kPfc);
    if (!pfc) {
      keep(group_.pfc);
    } else if (pfc != targets_of(group_).pfc) {
      group_.pfc.value = pfc;
    }
    if (!pfc || pfc->empty()) {
      group_.global_pause.value = tuned<bool>(Setting::kGlobalPause);
    } else if (read<bool>(Setting::kGlobalPause) != false) {
      keep(group_.global_pause);
    }
  }

  void describe_ecn() {
    const auto notification = read<PrioritySwitches>(Setting::kEcnNp);
    const auto reaction = read<PrioritySwitches>(Setting::kEcnRp);
    if (reaction && reaction == notification && !reaction->off.empty()) {
      group_.ecn.value = reaction->on;
    } else if (reaction != notification || readings_.unread.contains(Setting::kEcnRp)) {
      keep(group_.ecn);
    } else if (group_.rdma.keep) {
      const auto on = tuned<PrioritySwitches>(Setting::kEcnRp);
      group_.ecn = {.value = on ? std::optional(on->on) : std::nullopt, .keep = !on};
    }
  }

  /// A managed map includes the CNP's pair, so the two have to agree.
  void describe_cnp() {
    const std::optional<Dscp> dscp = read<Dscp>(Setting::kCnpDscp);
    const std::optional<Priority> priority = read<Priority>(Setting::kCnpPriority);
    const Targets targets = targets_of(group_);
    const TrafficMarking usual = *targets_of({}).cnp;
    const TrafficMarking marking{priority.value_or(usual.priority), dscp.value_or(usual.dscp)};
    const bool clashes = targets.rdma && targets.rdma->dscp == marking.dscp &&
                         targets.rdma->priority != marking.priority;
    if (clashes || readings_.unread.contains(Setting::kCnpDscp) ||
        readings_.unread.contains(Setting::kCnpPriority) ||
        (targets.dscp_map && map_[marking.dscp.value()] != marking.priority)) {
      keep(group_.cnp);
    } else if (marking != usual) {
      group_.cnp.value = shortest_marking(marking.priority, tos_of(marking.dscp));
    }
  }

  [[nodiscard]] DscpRules shortest_rules() const {
    const DscpMap unlisted = unlisted_dscps(nic_);
    const Targets targets = targets_of(group_);
    const auto rules_with = [&](std::optional<Priority> others) {
      DscpRules rules{.others = others};
      for (const Dscp dscp : Dscp::all()) {
        const std::optional<Priority> priority = map_[dscp.value()];
        if (priority && priority != (others ? others : unlisted[dscp.value()]) &&
            !targets.dscp_map->pairs.contains(dscp)) {
          rules.pairs.emplace(dscp, *priority);
        }
      }
      return rules;
    };
    DscpRules shortest = rules_with(std::nullopt);
    for (const Priority priority : Priority::all()) {
      if (const DscpRules rules = rules_with(priority);
          std::count(map_.begin(), map_.end(), std::nullopt) == 0 &&
          rules.pairs.size() + 1 < shortest.pairs.size()) {
        shortest = rules;
      }
    }
    return shortest;
  }

  void describe_dscp_table() {
    if (!trusts_dscp()) {
      const std::optional<Trust> trust = read<Trust>(Setting::kTrust);
      group_.trust = {.value = trust, .keep = !trust};
    } else if (map_ == unlisted_dscps(nic_)) {
      // The firmware's own map needs no entries, and so none that the port lacks or that the CNP
      // contradicts.
      const std::optional<Dscp> cnp = read<Dscp>(Setting::kCnpDscp);
      group_.dscp_map.keep =
          listed_ != map_ || (cnp && map_[cnp->value()] != read<Priority>(Setting::kCnpPriority));
    }
    describe_cnp();
    if (targets_of(group_).dscp_map) {
      if (const DscpRules rules = shortest_rules(); rules != DscpRules{}) {
        group_.dscp_map.value = rules;
      }
    }
  }

  void describe_tuning() {
    for (const auto& [key, setting] : {std::pair{&Group::cable_length, Setting::kCableLength},
                                       std::pair{&Group::mtu, Setting::kMtu}}) {
      if (const std::optional<std::uint64_t> number = tuned<std::uint64_t>(setting)) {
        set_if_valid(key, std::optional(static_cast<unsigned>(*number)));
      }
    }
    const auto classes = tuned<TrafficClasses>(Setting::kTrafficClasses);
    if (classes && std::ranges::count(*classes, true, &TrafficClass::vendor_scheduled) == 0) {
      set_if_valid(&Group::traffic_classes, classes);
    }
    set_if_valid(&Group::buffers, tuned<std::vector<Buffer>>(Setting::kBuffers));
    set_if_valid(&Group::pfc_storm_timeout, tuned<StormTimeout>(Setting::kPfcStormTimeout));
    if (const auto values = tuned<DcqcnValues>(Setting::kDcqcn)) {
      const std::string driver(driver_for(nic_).dcqcn_key);
      set_if_valid(&Group::dcqcn, std::optional(std::map<std::string, DcqcnValues>{
                                      {driver, tuned_parameters(nic_, *values)}}));
    }
  }

  const Nic& nic_;
  const Readings& readings_;
  DscpMap listed_;
  DscpMap map_;
  Group group_;
};

}  // namespace

Group describe_device(const Nic& nic, const Readings& readings) {
  return Describer(nic, readings).describe();
}

bool is_default(const Nic& nic, const Group& group, Setting setting, const Value& value) {
  if (const auto* const listed = std::get_if<DscpMap>(&value)) {
    return in_force(nic, *listed) == unlisted_dscps(nic);
  }
  // PFC turns pause off.
  const bool is_lossless = !targets_of(group).pfc.value_or(PrioritySet()).empty();
  return (setting == Setting::kGlobalPause && is_lossless) ? value == Value(false)
                                                           : is_factory_value(nic, setting, value);
}

}  // namespace rdma_qos
