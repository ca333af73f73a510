#include <algorithm>

#include <gtest/gtest.h>

#include "drivers/ice/ice.hpp"

namespace rdma_qos {
namespace {

/// Every table of up to two of these DSCPs on either of two priorities.
std::vector<std::vector<AppEntry>> small_tables() {
  std::vector<std::vector<AppEntry>> tables{{}};
  for (const unsigned dscp : {0U, 26U, 48U}) {
    for (std::vector<AppEntry> table : std::vector(tables)) {
      table.emplace_back();
      for (const unsigned priority : {3U, 5U}) {
        table.back() = AppEntry::for_dscp(Dscp(dscp), Priority(priority));
        tables.push_back(table);
      }
    }
  }
  std::erase_if(
      tables, [](const std::vector<AppEntry>& table) { return table.empty() || table.size() > 2; });
  return tables;
}

void expect_safe_steps(const TableChange& change) {
  SCOPED_TRACE(to_string(change.listed) + " to " + to_string(change.wanted));
  std::vector<AppEntry> table = change.listed;
  const std::vector<Step> steps = ice_table_steps(change);
  for (const Step& step : steps) {
    if (const auto* const add = std::get_if<AddApps>(&step.action)) {
      EXPECT_EQ(std::count_if(table.begin(), table.end(),
                              [&](const AppEntry& entry) {
                                return entry.protocol == add->entries.at(0).protocol;
                              }),
                0)
          << "the driver refuses to remap a listed DSCP";
      table.push_back(add->entries.at(0));
    } else {
      EXPECT_EQ(std::erase(table, std::get<DeleteApps>(step.action).entries.at(0)), 1U);
    }
    EXPECT_FALSE(table.empty());
  }
  EXPECT_TRUE(
      std::is_permutation(table.begin(), table.end(), change.wanted.begin(), change.wanted.end()));
  if (change.from_scratch) {
    EXPECT_GE(steps.size(), change.listed.size() + change.wanted.size());
    return;
  }
  const bool needs_placeholder = change.listed.size() == 1 && change.wanted.size() == 1 &&
                                 change.listed[0].protocol == change.wanted[0].protocol &&
                                 !change.stale().empty();
  EXPECT_EQ(steps.size(),
            change.stale().size() + change.lacking().size() + (needs_placeholder ? 2 : 0));
}

TEST(IceTable, NeverEmptiesAndSpendsNoNeedlessReset) {
  for (const std::vector<AppEntry>& listed : small_tables()) {
    for (const std::vector<AppEntry>& wanted : small_tables()) {
      expect_safe_steps({listed, wanted, {Setting::kDscpMap}, false});
      expect_safe_steps({listed, wanted, {Setting::kDscpMap}, true});
    }
  }
}

}  // namespace
}  // namespace rdma_qos
