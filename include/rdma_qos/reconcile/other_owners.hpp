#pragma once

#include <vector>

#include "rdma_qos/kernel/kernel.hpp"
#include "rdma_qos/model/plan.hpp"
#include "rdma_qos/reconcile/history.hpp"

namespace rdma_qos {

/// The likely other owners of a NIC's settings, and what to do about them, as one condition.
/// `known_to_driver` are those that its plan names.
Condition find_other_owners(Kernel& kernel, std::vector<Condition> known_to_driver);

/// Why a setting that differs is `failed` or `contested`, with the likely other owners; empty if
/// its history gives no reason for either.
std::optional<Condition> failure_in(Kernel& kernel, const SettingHistory& history, bool is_waiting,
                                    const std::vector<Condition>& known_to_driver);

}  // namespace rdma_qos
