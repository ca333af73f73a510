#pragma once

#include "rdma_qos/drivers/common/plan_builder.hpp"

namespace rdma_qos {

/// What every driver with dcbnl shows of a port in the same way.
struct PortSnapshot {
  Reading<DcbState> dcb = ReadError{};
  Reading<GlobalPause> pause = ReadError{};
  Reading<StormTimeout> storm_timeout = ReadError{};
  /// The kernel leaves out a part of the DCB state both when a driver lacks it and when the read
  /// fails. This is what such a part is taken for.
  ReadError absent_part = {
      .condition = {Status::kUnreadable, "the driver gave no value", kRemedyForFailedRead},
      .transient = true};

  template <typename T>
  Reading<T> part(std::optional<T> DcbState::* member) const {
    if (!dcb) {
      return dcb.error();
    }
    const std::optional<T>& value = (*dcb).*member;
    return value ? Reading<T>(*value) : absent_part;
  }
};

/// The settings that go through dcbnl.
const SettingSet& dcb_settings();

PortSnapshot read_port(const ReadContext& context);

/// Returns the step that takes DCBX over, if one is needed.
std::optional<Step> compare_dcbx(const PortSnapshot& port, PlanBuilder& plan);

/// Gives a reason why none of the port's own settings can be read.
void lack_port(const ReadError& error, PlanBuilder& plan);

/// The steps that are needed. Drivers allow global pause or PFC, not both, so whichever is on its
/// way out has to go first.
struct FlowControlSteps {
  std::optional<Step> pause_off;
  std::optional<Step> pfc;
  std::optional<Step> pause_on;
};

FlowControlSteps compare_flow_control(const PortSnapshot& port, PlanBuilder& plan);

struct StormLimits {
  std::chrono::milliseconds least;
  std::chrono::milliseconds most;
  /// What `auto` reads back as.
  std::chrono::milliseconds automatic;
};

void plan_storm_timeout(const PortSnapshot& port, const std::optional<StormLimits>& limits,
                        PlanBuilder& plan);

/// Where a driver departs from plain dcbnl.
struct DcbQuirks {
  /// Why its DSCP entries mean nothing.
  std::optional<ReadError> no_dscp;
  /// It works out which classes are lossless only when the PFC mask changes.
  bool pfc_must_follow_classes = false;
  bool refuses_zero_share = false;
};

/// Plans a port of which little more is known than that it has dcbnl.
void plan_standard_dcb(const ReadContext& context, PlanBuilder& plan, const DcbQuirks& quirks = {});
/// For a driver whose DSCP entries have no effect, for that `reason`.
void plan_pcp_only_dcb(const ReadContext& context, const std::string& reason, PlanBuilder& plan);

/// Compares both ECN roles with one switch for the whole device. Returns whether they differ.
bool compare_device_ecn(const Reading<std::uint64_t>& enabled, PlanBuilder& plan);
/// What that switch should be.
bool wants_device_ecn(const Desired& desired);

}  // namespace rdma_qos
