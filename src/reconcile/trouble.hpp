#pragma once

#include <optional>
#include <vector>

#include "rdma_qos/reconcile/saved_state.hpp"

namespace rdma_qos {

/// Why a setting that differs is `failed` or `contested`, with the likely other owners; empty if
/// its history gives no reason for either. `known_to_driver` are the other_owners that its plan
/// names.
std::optional<Condition> failure_in(const SettingHistory& history,
                                    const std::vector<Condition>& known_to_driver, Time now);

}  // namespace rdma_qos
