#pragma once

#include "rdma_qos/drivers/common/plan_builder.hpp"

namespace rdma_qos {

// The settings that are the same on every vendor's device.

/// The defaults that rdma_cm gives new connections.
struct RdmaCmSnapshot {
  Reading<Tos> tos = ReadError{};
  Reading<RoceMode> mode = ReadError{};
};

RdmaCmSnapshot read_rdma_cm(const ReadContext& context);
void plan_rdma_cm(const RdmaCmSnapshot& snapshot, PlanBuilder& plan);

void plan_mtu(const ReadContext& context, PlanBuilder& plan);
/// Sets the egress maps of the port's VLANs, or only checks them where they decide the priority.
void plan_vlan_priority(const ReadContext& context, PlanBuilder& plan);

/// For --restore, this is the sysctls that it changed.
void plan_source_routing(const ReadContext& context, PlanBuilder& plan);
/// Removes what is ours in tables that none of these members wants any longer.
void plan_leftover_routing(Kernel& kernel, const std::vector<Member>& members, PlanBuilder& plan);

}  // namespace rdma_qos
