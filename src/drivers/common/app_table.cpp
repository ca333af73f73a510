#include "rdma_qos/drivers/common/app_table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::vector<AppEntry> without(std::vector<AppEntry> entries, const std::vector<AppEntry>& others) {
  std::erase_if(entries, [&](const AppEntry& entry) { return contains(others, entry); });
  return entries;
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
  return listed_dscps(dcb).transform(
      [](const DscpMap& map) { return map == DscpMap{} ? Trust::kPcp : Trust::kDscp; });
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

DscpMap map_for_trust_alone(DscpMap listed, const Desired& desired) {
  if (listed == DscpMap{}) {
    const TrafficMarking marking = desired.rdma.value_or(TrafficMarking{});
    listed[marking.dscp.value()] = marking.priority;
  }
  return listed;
}

std::string to_string(const std::vector<AppEntry>& entries) {
  return join(entries, ", ", [](const AppEntry& entry) {
    return fmt::format("{} {} to priority {}",
                       entry.selector == AppEntry::Selector::kUdpPort ? "UDP port" : "DSCP",
                       entry.protocol, entry.priority);
  });
}

std::vector<AppEntry> TableChange::stale() const {
  return from_scratch ? listed : without(listed, wanted);
}

std::vector<AppEntry> TableChange::lacking() const {
  return from_scratch ? wanted : without(wanted, listed);
}

TableChange compare_dscp_entries(const Reading<DcbState>& dcb, PlanBuilder& plan,
                                 const std::vector<AppEntry>& companions,
                                 std::optional<Dscp> left_out) {
  const Desired& desired = plan.desired();
  const Reading<DscpMap> map = listed_dscps(dcb);
  std::optional<DscpMap> wanted =
      desired.dscp_map() ? std::optional(desired.dscp_map()->listed()) : std::nullopt;
  if (wanted && left_out) {
    (*wanted)[left_out->value()].reset();
  }
  if (wanted == DscpMap{}) {
    wanted = map_for_trust_alone({}, desired);
  }
  plan.compare(Setting::kTrust, implied_trust(dcb));
  plan.compare_with(Setting::kDscpMap, wanted ? Value(*wanted) : Value(), map);
  if (!dcb || !desired.trust()) {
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
        std::ranges::any_of(companions, is_same_protocol)) {
      change.listed.push_back(entry);
    }
  }
  if (desired.trust() == Trust::kDscp) {
    const std::vector<AppEntry> entries =
        entries_of(wanted.value_or(map_for_trust_alone(*map, desired)));
    change.wanted.insert(change.wanted.end(), entries.begin(), entries.end());
  }

  const Setting owner = wanted ? Setting::kDscpMap : Setting::kTrust;
  if (change.from_scratch && !change.listed.empty()) {
    plan.mark_unverified(
        owner,
        "after a failed write or a firmware reset, the firmware may lack entries that are listed");
  } else if (!change.stale().empty() || !change.lacking().empty()) {
    plan.add_difference(owner, fmt::format("the table maps [{}], and should map [{}]",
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
  return Step{.description = "stop mapping " + to_string(change.stale()),
              .action = DeleteApps{change.stale()},
              .serves = change.serves,
              .table_if_refused = AppTableState::kNeedsRewrite,
              .makes_table_valid = change.lacking().empty()};
}

std::optional<Step> add_lacking_step(const TableChange& change) {
  if (change.serves.empty() || change.lacking().empty()) {
    return std::nullopt;
  }
  return Step{.description = "map " + to_string(change.lacking()),
              .action = AddApps{change.lacking()},
              .serves = change.serves,
              .table_if_refused = AppTableState::kNeedsRewrite,
              .makes_table_valid = true};
}

}  // namespace rdma_qos
