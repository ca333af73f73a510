#include "rdma_qos/drivers/common/app_table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

bool is_among(const std::vector<AppEntry>& entries, const AppEntry& entry) {
  return std::find(entries.begin(), entries.end(), entry) != entries.end();
}

std::vector<AppEntry> without(std::vector<AppEntry> entries, const std::vector<AppEntry>& others) {
  std::erase_if(entries, [&](const AppEntry& entry) { return is_among(others, entry); });
  return entries;
}

DscpMap explicit_map_of(const DscpRules& rules) {
  DscpMap map;
  map.fill(rules.others);
  for (const auto& [dscp, priority] : rules.pairs) {
    map[dscp.value()] = priority;
  }
  return map;
}

}  // namespace

Reading<DscpMap> listed_dscps(const Reading<DcbState>& dcb) {
  if (!dcb) {
    return dcb.error();
  }
  DscpMap map;
  for (const AppEntry& entry : dcb->apps) {
    // The newest entry comes first, and is the one in force.
    if (entry.selector == AppEntry::Selector::kDscp && entry.protocol < map.size() &&
        !map[entry.protocol]) {
      map[entry.protocol] = Priority::from(entry.priority);
    }
  }
  return map;
}

Reading<Trust> implied_trust(const Reading<DcbState>& dcb) {
  const Reading<DscpMap> map = listed_dscps(dcb);
  if (!map) {
    return map.error();
  }
  return *map == DscpMap{} ? Trust::kPcp : Trust::kDscp;
}

std::vector<AppEntry> entries_of(const DscpMap& map) {
  std::vector<AppEntry> entries;
  for (const Dscp dscp : Dscp::all()) {
    if (const std::optional<Priority>& priority = map[dscp.value()]) {
      entries.push_back(AppEntry::for_dscp(dscp, *priority));
    }
  }
  return entries;
}

DscpMap map_for_trust_alone(DscpMap listed, const Targets& targets) {
  if (listed == DscpMap{}) {
    const TrafficMarking marking = targets.rdma.value_or(TrafficMarking{});
    listed[marking.dscp.value()] = marking.priority;
  }
  return listed;
}

std::string to_string(const std::vector<AppEntry>& entries) {
  std::vector<std::string> parts;
  parts.reserve(entries.size());
  for (const AppEntry& entry : entries) {
    parts.push_back(fmt::format("{}{}:{}",
                                entry.selector == AppEntry::Selector::kUdpPort ? "UDP " : "",
                                entry.protocol, entry.priority));
  }
  return join(parts, " ");
}

std::vector<AppEntry> TableChange::stale() const {
  return from_scratch ? listed : without(listed, wanted);
}

std::vector<AppEntry> TableChange::lacking() const {
  return from_scratch ? wanted : without(wanted, listed);
}

TableChange compare_dscp_entries(const Reading<DcbState>& dcb, PlanBuilder& plan,
                                 const std::vector<AppEntry>& companions) {
  const Targets& targets = plan.targets();
  const Reading<DscpMap> map = listed_dscps(dcb);
  std::optional<DscpMap> desired =
      targets.dscp_map ? std::optional(explicit_map_of(*targets.dscp_map)) : std::nullopt;
  if (desired == DscpMap{}) {
    desired = map_for_trust_alone({}, targets);
  }
  plan.compare(Setting::kTrust, targets.trust, implied_trust(dcb));
  plan.compare(Setting::kDscpMap, desired, map);
  if (!dcb || !targets.trust) {
    return {};
  }
  plan.mark_from_driver(Setting::kTrust);
  plan.mark_from_driver(Setting::kDscpMap);

  TableChange change{.wanted = companions,
                     .from_scratch = plan.app_table() != AppTableState::kValid};
  std::erase_if(change.wanted, [](const AppEntry& entry) { return entry.priority == kUnlisted; });
  for (const AppEntry& entry : dcb->apps) {
    const auto is_same_protocol = [&](const AppEntry& other) {
      return other.selector == entry.selector && other.protocol == entry.protocol;
    };
    if (entry.selector == AppEntry::Selector::kDscp ||
        std::any_of(companions.begin(), companions.end(), is_same_protocol)) {
      change.listed.push_back(entry);
    }
  }
  if (targets.trust == Trust::kDscp) {
    const std::vector<AppEntry> entries =
        entries_of(desired.value_or(map_for_trust_alone(*map, targets)));
    change.wanted.insert(change.wanted.end(), entries.begin(), entries.end());
  }

  const Setting owner = desired ? Setting::kDscpMap : Setting::kTrust;
  if (change.from_scratch && !change.listed.empty()) {
    plan.mark_unverified(
        owner,
        "after a failed write or a firmware reset, the firmware may lack entries that are listed");
  } else if (!change.stale().empty() || !change.lacking().empty()) {
    plan.add_difference(owner, fmt::format("the table has {}, and should have {}",
                                           to_string(change.listed), to_string(change.wanted)));
  }
  for (const Setting setting : {Setting::kTrust, Setting::kDscpMap}) {
    if (plan.drifted(setting)) {
      change.serves.insert(setting);
    }
  }
  return change;
}

std::optional<Step> delete_stale_step(const TableChange& change) {
  if (change.serves.empty() || change.stale().empty()) {
    return std::nullopt;
  }
  return Step{.description = "delete the entries " + to_string(change.stale()),
              .action = DeleteApps{change.stale()},
              .serves = change.serves,
              .table_if_refused = AppTableState::kNeedsRewrite,
              .makes_table_valid = change.lacking().empty()};
}

std::optional<Step> add_lacking_step(const TableChange& change) {
  if (change.serves.empty() || change.lacking().empty()) {
    return std::nullopt;
  }
  return Step{.description = "add the entries " + to_string(change.lacking()),
              .action = AddApps{change.lacking()},
              .serves = change.serves,
              .table_if_refused = AppTableState::kNeedsRewrite,
              .makes_table_valid = true};
}

}  // namespace rdma_qos
