#pragma once

#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {

/// The defaults that rdma_cm gives new connections, on any vendor's device.
struct RdmaCmSnapshot {
  Reading<Tos> tos = ReadError{};
  Reading<RoceMode> mode = ReadError{};
};

RdmaCmSnapshot read_rdma_cm(const ReadContext& context);
void plan_rdma_cm(const RdmaCmSnapshot& snapshot, PlanBuilder& plan);

ReadError no_rdma_device();
/// A `Tos` to force, or false to force none.
std::optional<Value> forced_tos_of(const Targets& targets);

/// Compares `force_tos`, where `actual` is a `Tos` or false. Returns whether it differs.
bool compare_forced_tos(const Reading<Value>& actual, PlanBuilder& plan);

}  // namespace rdma_qos
