#include "commands/capture/description.hpp"

#include <algorithm>

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/profile/load.hpp"
#include "rdma_qos/profile/print.hpp"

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

Value factory_value(const Nic& nic, Setting setting) {
  const SettingValues& own = driver_for(nic).factory_values;
  return own.contains(setting) ? own.at(setting) : info_of(setting).factory_value;
}

/// Firmware gives the PFC priorities the second of two equal buffers by itself.
bool are_buffers_of_pfc(const Value& value, PrioritySet pfc) {
  const auto* const buffers = std::get_if<std::vector<Buffer>>(&value);
  return buffers != nullptr && buffers->size() == 2 && buffers->back().priorities == pfc &&
         buffers->front().bytes == buffers->back().bytes;
}

/// The parameters that a new card has otherwise.
DcqcnValues tuned_parameters(const Nic& nic, DcqcnValues values) {
  for (const DcqcnParameter& parameter : driver_for(nic).dcqcn.parameters) {
    if (const std::string name(parameter.name);
        values.contains(name) && values[name] == parameter.factory_value) {
      values.erase(name);
    }
  }
  return values;
}

class Describer {
 public:
  Describer(const Nic& nic, const SettingsReport& readings)
      : nic_(nic),
        readings_(readings),
        listed_(read<DscpMap>(Setting::kDscpMap).value_or(DscpMap{})),
        map_(dscps_in_force(nic, listed_)) {}

  Group describe() {
    group_.nics = {Selector{.kind = Selector::Kind::kAll}};
    describe_rdma();
    if (nic_.is_vf()) {
      if (group_.rdma.keep) {
        group_.settings[Setting::kPfc] = kKeep;
        group_.ecn.keep = true;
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
    return value_as<T>(value_in(readings_.unmanaged, setting));
  }

  template <typename T>
  [[nodiscard]] std::optional<T> tuned(Setting setting) const {
    const std::optional<T> value = read<T>(setting);
    return value && !is_factory_value(nic_, setting, *value) ? value : std::nullopt;
  }

  [[nodiscard]] bool trusts_dscp() const { return read<Trust>(Setting::kTrust) == Trust::kDscp; }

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
      group_.settings[Setting::kRoceMode] = kKeep;
    } else if (const std::optional<RoceMode> mode = tuned<RoceMode>(Setting::kRoceMode)) {
      group_.settings[Setting::kRoceMode] = *mode;
    }
    const std::optional<Tos> forced = read<Tos>(Setting::kForceTos);
    // A host whose applications bypass rdma_cm may have only the forced class.
    const std::optional<Tos> of_rdma_cm = tuned<Tos>(Setting::kCmaRoceTos);
    const std::optional<Tos> tos =
        of_rdma_cm || !read<Tos>(Setting::kCmaRoceTos) ? of_rdma_cm : forced;
    if (!tos) {
      group_.rdma.keep = true;
      return;
    }
    group_.rdma.value = shortest_marking(priority_for(dscp_of(*tos)), *tos);
    if (read<bool>(Setting::kForceTos)) {
      group_.settings[Setting::kForceTos] = false;
    } else if (readings_.unread.contains(Setting::kForceTos) || (forced && forced != tos)) {
      group_.settings[Setting::kForceTos] = kKeep;
    }
  }

  void describe_flow_control() {
    const std::optional<PrioritySet> pfc = read<PrioritySet>(Setting::kPfc);
    if (!pfc || pfc != desired_of(group_).pfc()) {
      group_.settings[Setting::kPfc] = pfc ? Value(*pfc) : kKeep;
    }
    const bool is_off = read<GlobalPause>(Setting::kGlobalPause) == GlobalPause{};
    if (const bool is_lossless = pfc && !pfc->empty(); is_lossless != is_off) {
      group_.settings[Setting::kGlobalPause] = is_off ? Value(GlobalPause{}) : kKeep;
    }
  }

  void describe_ecn() {
    const auto notification = read<PrioritySwitches>(Setting::kEcnNp);
    const auto reaction = read<PrioritySwitches>(Setting::kEcnRp);
    if (reaction && reaction == notification && !reaction->off.empty()) {
      group_.ecn.value = reaction->on;
    } else if (reaction != notification || readings_.unread.contains(Setting::kEcnRp)) {
      group_.ecn.keep = true;
    } else if (group_.rdma.keep) {
      const auto on = tuned<PrioritySwitches>(Setting::kEcnRp);
      group_.ecn = {.value = on ? std::optional(on->on) : std::nullopt, .keep = !on};
    }
  }

  /// A managed map includes the CNP's pair, so the two have to agree.
  void describe_cnp() {
    const std::optional<Dscp> dscp = read<Dscp>(Setting::kCnpDscp);
    const std::optional<Priority> priority = read<Priority>(Setting::kCnpPriority);
    const Desired desired = desired_of(group_);
    const TrafficMarking usual = desired_of({}).cnp.value();
    const TrafficMarking marking{priority.value_or(usual.priority), dscp.value_or(usual.dscp)};
    const bool clashes = desired.rdma && desired.rdma->dscp == marking.dscp &&
                         desired.rdma->priority != marking.priority;
    if (clashes || readings_.unread.contains(Setting::kCnpDscp) ||
        readings_.unread.contains(Setting::kCnpPriority) ||
        (desired.dscp_map() && map_[marking.dscp.value()] != marking.priority)) {
      group_.cnp.keep = true;
    } else if (marking != usual) {
      group_.cnp.value = shortest_marking(marking.priority, tos_of(marking.dscp));
    }
  }

  [[nodiscard]] DscpRules shortest_rules() const {
    const DscpMap unlisted = dscps_in_force(nic_);
    const DscpRules implied = desired_of(group_).dscp_map().value_or(DscpRules{});
    const auto rules_with = [&](std::optional<Priority> others) {
      DscpRules rules{.others = others};
      for (const Dscp dscp : Dscp::all()) {
        const std::optional<Priority> priority = map_[dscp.value()];
        if (priority && priority != (others ? others : unlisted[dscp.value()]) &&
            !implied.pairs.contains(dscp)) {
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
      // What could not be read is kept.
      group_.settings[Setting::kTrust] = value_in(readings_.unmanaged, Setting::kTrust);
    } else if (map_ == dscps_in_force(nic_)) {
      // The firmware's own map needs no entries, and so none that the port lacks or that the CNP
      // contradicts.
      const std::optional<Dscp> cnp = read<Dscp>(Setting::kCnpDscp);
      if (listed_ != map_ || (cnp && map_[cnp->value()] != read<Priority>(Setting::kCnpPriority))) {
        group_.settings[Setting::kDscpMap] = kKeep;
      }
    }
    describe_cnp();
    if (desired_of(group_).has(Setting::kDscpMap)) {
      if (const DscpRules rules = shortest_rules(); rules != DscpRules{}) {
        group_.settings[Setting::kDscpMap] = rules;
      }
    }
  }

  /// Every setting that a profile gives just as it is read.
  void describe_tuning() {
    for (auto [setting, value] : readings_.unmanaged) {
      const bool is_plain = !info_of(setting).has_default || setting == Setting::kTrafficClasses;
      if (!is_plain || is_default(nic_, group_, setting, value)) {
        continue;
      }
      if (const std::optional<DcqcnValues> parameters = value_as<DcqcnValues>(value)) {
        value = DcqcnByDriver{
            {std::string(driver_for(nic_).dcqcn.key), tuned_parameters(nic_, *parameters)}};
      }
      // A device can have values that a profile refuses, such as shares that do not total 100.
      Group candidate = group_;
      candidate.name = "candidate";
      candidate.settings[setting] = value;
      if (parse_profile(profile_as_short_yaml({.groups = {candidate}}), "", dcqcn_tables())
              .profile) {
        group_.settings[setting] = value;
      }
    }
  }

  const Nic& nic_;
  const SettingsReport& readings_;
  DscpMap listed_;
  DscpMap map_;
  Group group_;
};

}  // namespace

Group describe_device(const Nic& nic, const SettingsReport& readings) {
  return Describer(nic, readings).describe();
}

bool is_default(const Nic& nic, const Group& group, Setting setting, const Value& value) {
  if (const auto* const listed = std::get_if<DscpMap>(&value)) {
    return dscps_in_force(nic, *listed) == dscps_in_force(nic);
  }
  if (are_buffers_of_pfc(value, desired_of(group).pfc().value_or(PrioritySet()))) {
    return true;
  }
  // PFC turns pause off.
  const bool follows_pfc = setting == Setting::kGlobalPause && desired_of(group).is_lossless();
  return follows_pfc ? value == Value(GlobalPause{}) : is_factory_value(nic, setting, value);
}

bool is_factory_value(const Nic& nic, Setting setting, const Value& value) {
  if (const auto* const parameters = std::get_if<DcqcnValues>(&value)) {
    return tuned_parameters(nic, *parameters).empty();
  }
  // How large a lone buffer is depends on the model, and who has DCBX on the card's NVRAM.
  if (const auto* const buffers = std::get_if<std::vector<Buffer>>(&value)) {
    return contains(*buffers, PrioritySet::all(), &Buffer::priorities);
  }
  const Value factory = factory_value(nic, setting);
  if (const auto* const classes = std::get_if<TrafficClasses>(&value);
      classes != nullptr && !is_known(factory)) {
    return classes->size() == 1 && !classes->front().max_rate;
  }
  return value == factory || setting == Setting::kDcbx || value == Value(DscpMap{});
}

DscpMap dscps_in_force(const Nic& nic, const DscpMap& listed) {
  DscpMap map = std::get<DscpMap>(factory_value(nic, Setting::kDscpMap));
  std::ranges::transform(listed, map, map.begin(),
                         [](auto own, auto unlisted) { return own ? own : unlisted; });
  return map;
}

}  // namespace rdma_qos
