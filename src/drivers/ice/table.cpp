#include <algorithm>

#include "drivers/ice/ice.hpp"

namespace rdma_qos {
namespace {

/// "Done, and no reset was needed."
constexpr std::int8_t kDeletedWithoutReset = 2;

bool lists_dscp(const std::vector<AppEntry>& table, unsigned dscp) {
  return contains(table, dscp, &AppEntry::protocol);
}

/// A deleted DSCP goes to priority DSCP % 8, which for these is also their default.
AppEntry placeholder_beside(const TableChange& change) {
  Dscp dscp(0);
  while ((lists_dscp(change.listed, dscp.value()) || lists_dscp(change.wanted, dscp.value())) &&
         dscp.value() < 63) {
    dscp = Dscp(dscp.value() + 9);
  }
  return AppEntry::for_dscp(dscp, default_priority(dscp));
}

}  // namespace

std::vector<Step> ice_table_steps(const TableChange& change) {
  std::vector<Step> steps;
  if (change.serves.empty()) {
    return steps;
  }
  std::vector<AppEntry> table = change.listed;
  std::vector<AppEntry> lacking = change.lacking();
  const auto add = [&](const AppEntry& entry) {
    steps.push_back({.description = "map " + to_string(std::vector{entry}),
                     .action = AddApps{{entry}},
                     .hint = "if this card or kernel has no DSCP mode, set trust: pcp"});
    table.push_back(entry);
    std::erase(lacking, entry);
  };
  const auto remove = [&](const AppEntry& entry) {
    steps.push_back({.description = "stop mapping " + to_string(std::vector{entry}),
                     .action = DeleteApps{{entry}, kDeletedWithoutReset},
                     .hint = "if this goes on, only a driver reload frees the entry"});
    std::erase(table, entry);
  };

  // Entries that are replaced go first, while others still keep the table from being empty. An
  // unverified table starts with its newest: the driver loses track of a refused entry if an older
  // one is deleted before it.
  std::vector<AppEntry> stale = change.stale();
  std::stable_partition(stale.begin() + (change.from_scratch && !stale.empty() ? 1 : 0),
                        stale.end(),
                        [&](const AppEntry& entry) { return lists_dscp(lacking, entry.protocol); });
  std::optional<AppEntry> placeholder;
  for (const AppEntry& entry : stale) {
    // Deleting the last entry would reset all of DCB, PFC included.
    if (table.size() == 1 && !change.wanted.empty()) {
      const auto free = std::ranges::find_if(
          lacking, [&](const AppEntry& other) { return !lists_dscp(table, other.protocol); });
      if (free == lacking.end()) {
        placeholder = placeholder_beside(change);
      }
      add(free != lacking.end() ? AppEntry(*free) : placeholder.value());
    }
    remove(entry);
    const auto successor = std::ranges::find(lacking, entry.protocol, &AppEntry::protocol);
    if (successor != lacking.end()) {
      add(AppEntry(*successor));
    }
  }
  for (const AppEntry& entry : std::vector(lacking)) {
    add(entry);
  }
  if (placeholder) {
    remove(*placeholder);
  }

  for (Step& step : steps) {
    step.serves = change.serves;
    step.table_if_refused = AppTableState::kNeedsRewrite;
    step.makes_table_valid = &step == &steps.back();
  }
  return steps;
}

}  // namespace rdma_qos
