#pragma once

#include <cerrno>

#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {

/// What every driver with dcbnl shows of a port in the same way.
struct PortSnapshot {
  Reading<DcbState> dcb = ReadError{};
  Reading<GlobalPause> pause = ReadError{};
  Reading<StormTimeout> storm_timeout = ReadError{};
  /// The kernel leaves out a part of the DCB state both when a driver lacks it and when the read
  /// fails. This is what such a part is taken for.
  ReadError absent_part = read_error_of({EIO, "the driver gave no value"});

  template <typename T>
  Reading<T> part(std::optional<T> DcbState::*member) const {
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

/// Gives `gap` as the reason for each ECN and CNP setting, and for `dcqcn`.
void plan_absent_congestion_control(const ReadError& gap, PlanBuilder& plan);
/// Likewise for the buffers and the cable length.
void plan_absent_buffers(const ReadError& gap, PlanBuilder& plan);
/// Likewise for every port setting but the MTU.
void plan_absent_port(const ReadError& gap, PlanBuilder& plan);

/// `role` is `kEcnNp` or `kEcnRp`.
std::optional<PrioritySwitches> ecn_of(const Targets& targets, Setting role);
std::optional<Dscp> cnp_dscp_of(const Targets& targets);
std::optional<Priority> cnp_priority_of(const Targets& targets);
/// Compares both ECN roles with one switch for the whole device. Returns whether they differ.
bool compare_device_ecn(const Reading<std::uint64_t>& enabled, PlanBuilder& plan);
/// What that switch should be.
bool wants_device_ecn(const Targets& targets);

}  // namespace rdma_qos
