#pragma once

#include <vector>

#include "rdma_qos/drivers/common/plan_builder.hpp"

namespace rdma_qos {

inline constexpr std::uint8_t kUnlisted = 255;

/// The table's DSCP entries.
Reading<DscpMap> listed_dscps(const Reading<DcbState>& dcb);
/// No driver reports trust: it is dscp exactly while DSCP entries are listed.
Reading<Trust> implied_trust(const Reading<DcbState>& dcb);

std::vector<AppEntry> entries_of(const DscpMap& map);
/// With the map left to someone else, trust needs just one entry, whichever it is.
DscpMap map_for_trust_alone(DscpMap listed, const Desired& desired);
/// "26:3 48:7 UDP 4791:3".
std::string to_string(const std::vector<AppEntry>& entries);

/// What is to be done to a table in which only the profile's own DSCPs are listed.
struct TableChange {
  /// The entries that the profile governs, newest first, and those that it wants.
  std::vector<AppEntry> listed;
  std::vector<AppEntry> wanted;
  /// The settings that differ; empty if there is nothing to do.
  SettingSet serves;
  /// Even the entries that look right have to be written again.
  bool from_scratch = false;

  /// Listed, and not to stay.
  std::vector<AppEntry> stale() const;
  /// Wanted, and not listed once the stale ones are gone.
  std::vector<AppEntry> lacking() const;
};

/// Compares `trust` and `dscp_map`. `companions` are entries of other kinds that go with them; any
/// other entry for the same protocol is stale, and so is every one if the priority is `kUnlisted`.
/// The profile's pair for `left_out` gets no entry.
TableChange compare_dscp_entries(const Reading<DcbState>& dcb, PlanBuilder& plan,
                                 const std::vector<AppEntry>& companions = {},
                                 std::optional<Dscp> left_out = {});

/// A failed add can leave its entry listed, so the table is valid only after the last step.
std::optional<Step> delete_stale_step(const TableChange& change);
std::optional<Step> add_lacking_step(const TableChange& change);

}  // namespace rdma_qos
