#include <fmt/format.h>

#include "drivers/mlx5/mlx5.hpp"
#include "rdma_qos/drivers/common/app_table.hpp"

namespace rdma_qos {
namespace {

/// A refused delete takes the entry off the list but not off the driver's count. The count then
/// never returns to zero, which is the only moment at which the driver switches trust.
Step delete_all(const DscpMap& map, const SettingSet& serves, std::string description) {
  return {.description = std::move(description),
          .action = DeleteApps{entries_of(map)},
          .serves = serves,
          .may_interrupt = true,
          .table_if_refused = AppTableState::kNeedsReload};
}

/// A refused add drops the firmware to PCP trust and leaves the other entries listed.
Step add_all(const DscpMap& map, const SettingSet& serves, bool switches_trust,
             const std::string& purpose = "") {
  return {.description = !purpose.empty() ? purpose
                                          : fmt::format("set {}dscp_map to {}",
                                                        switches_trust ? "trust to dscp, and " : "",
                                                        in_words(map)),
          .action = AddApps{entries_of(map)},
          .serves = serves,
          .may_interrupt = switches_trust,
          .table_if_refused = AppTableState::kNeedsRewrite,
          .makes_table_valid = switches_trust};
}

/// Without fwctl, trust cannot be read. But firmware that has forgotten PFC and something else at
/// one stroke has probably forgotten everything. Restoring PFC bounces the link anyway.
bool firmware_seems_reset(PlanBuilder& plan) {
  const PriorState& earlier = plan.prior();
  bool witness_changed = false;
  bool witness_changed_earlier = false;
  for (const Setting witness : {Setting::kGlobalPause, Setting::kCnpDscp, Setting::kCnpPriority}) {
    witness_changed = witness_changed || plan.has_changed(witness);
    witness_changed_earlier = witness_changed_earlier || earlier.just_changed.contains(witness);
  }
  // A loss in the middle of a visit shows in two reads, or is half covered by our own PFC write.
  const bool pfc_was_lost = plan.drifted(Setting::kPfc) && plan.has_changed(Setting::kPfc);
  return pfc_was_lost ? witness_changed || witness_changed_earlier
                      : witness_changed && earlier.just_written.contains(Setting::kPfc);
}

/// An add that changes an entry shows that the firmware takes writes, before any delete.
void plan_rewrite(const DscpMap& map, const DscpMap& listed, const SettingSet& serves,
                  const std::string& why, PlanBuilder& plan) {
  DscpMap trial = map;
  if (map == listed && plan.app_table() != AppTableState::kValid) {
    trial[1] = Priority(map[1] == Priority(0) ? 1 : 0);
  }
  StepChain chain(plan);
  if (trial != listed) {
    chain.then(add_all(
        trial, serves, false,
        trial == map ? "" : "move DSCP 1 for a moment, to see that the firmware takes writes"));
  }
  chain.then(delete_all(trial, serves, "empty dscp_map for a moment, " + why));
  chain.then(add_all(map, serves, true));
}

/// The driver sends the firmware only what differs from its own memory, so where the two disagree
/// it is first told what the firmware has.
void plan_map_change(const DscpMap& map, const DscpMap& listed, const DscpMap& in_firmware,
                     const SettingSet& serves, PlanBuilder& plan) {
  DscpMap forgotten;
  for (std::size_t dscp = 0; dscp < map.size(); ++dscp) {
    forgotten[dscp] = listed[dscp] != in_firmware[dscp] && in_firmware[dscp] != map[dscp]
                          ? in_firmware[dscp]
                          : std::nullopt;
  }
  StepChain chain(plan);
  if (forgotten != DscpMap{}) {
    chain.then(
        add_all(forgotten, serves, false, "tell the driver which dscp_map the firmware has"));
  }
  Step step = add_all(map, serves, false);
  step.makes_table_valid = true;
  chain.then(std::move(step));
}

/// The driver switches trust only as its table gains its first entry or loses its last.
void plan_pcp_trust(DscpMap listed, PlanBuilder& plan) {
  StepChain chain(plan);
  if (listed == DscpMap{}) {
    listed[0] = Priority(0);
    chain.then(add_all(listed, {Setting::kTrust}, true,
                       "map DSCP 0 for a moment, so that there is a map to empty"));
  }
  Step step = delete_all(listed, {Setting::kTrust}, "set trust to pcp, by emptying dscp_map");
  step.makes_table_valid = true;
  chain.then(std::move(step));
}

void plan_dscp_trust(const DscpMap& map, const DscpMap& listed,
                     const std::optional<Mlx5Trust>& firmware, bool trust_differs, bool map_differs,
                     PlanBuilder& plan) {
  if (!firmware && firmware_seems_reset(plan)) {
    plan.mark_for_rewrite();
  }
  SettingSet serves = map_differs ? SettingSet{Setting::kDscpMap} : SettingSet{};
  if (listed == DscpMap{}) {
    serves.insert(Setting::kTrust);
    plan.add_step(add_all(map, serves, true));
  } else if (trust_differs || (!firmware && plan.app_table() == AppTableState::kNeedsRewrite)) {
    plan.mark_unverified(
        Setting::kTrust,
        "after a failed write or a loss of other settings, the firmware may trust PCP");
    serves.insert(Setting::kTrust);
    plan_rewrite(map, listed, serves, "since only refilling it restores trust", plan);
  } else if (!firmware && plan.drifted(Setting::kPfc) &&
             !plan.prior().last_values.contains(Setting::kPfc)) {
    // With no earlier read to compare, a loss since the driver listed the table would not show.
    serves.insert(Setting::kPfc);
    plan_rewrite(map, listed, serves,
                 "since pfc differs, and a firmware reset that lost both would not show", plan);
  } else if (map_differs) {
    plan_map_change(map, listed, firmware ? firmware->map : listed, serves, plan);
  }
}

}  // namespace

void plan_mlx5_dscp(const Reading<DcbState>& dcb, PlanBuilder& plan,
                    const std::optional<Mlx5Trust>& firmware) {
  const Desired& desired = plan.desired();
  const Reading<DscpMap> listed = listed_dscps(dcb);
  // An unlisted DSCP keeps a priority that no read shows, so all 64 are always listed.
  const std::optional<DscpMap> wanted =
      desired.dscp_map() ? std::optional(desired.dscp_map()->whole()) : std::nullopt;
  const bool trust_differs =
      plan.compare(Setting::kTrust, firmware ? firmware->trust : implied_trust(dcb));
  const bool map_differs = plan.compare_with(Setting::kDscpMap, wanted ? Value(*wanted) : Value(),
                                             firmware ? firmware->map : listed);
  for (const Setting setting : {Setting::kTrust, Setting::kDscpMap}) {
    plan.mark_source(setting, firmware ? Source::kFirmware : Source::kDriver);
  }
  if (!listed || !desired.trust() || (firmware && !trust_differs && !map_differs)) {
    return;
  }

  const DscpMap map = wanted.value_or(map_for_trust_alone(*listed, desired));
  if (plan.app_table() == AppTableState::kNeedsReload && (!firmware || trust_differs)) {
    plan.row(Setting::kTrust)->actual = firmware ? Value(firmware->trust) : Value();
    plan.refuse(
        Setting::kTrust,
        "the firmware refused to delete a DSCP entry, after which the driver cannot switch trust",
        "reload the driver");
    if (map_differs) {
      plan.add_step(add_all(map, {Setting::kDscpMap}, false));
    }
    return;
  }
  if (desired.trust() == Trust::kPcp) {
    if (trust_differs) {
      plan_pcp_trust(*listed, plan);
    }
    return;
  }
  plan_dscp_trust(map, *listed, firmware, trust_differs, map_differs, plan);
}

}  // namespace rdma_qos
