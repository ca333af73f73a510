#pragma once

#include <vector>

#include "rdma_qos/kernel/kernel.hpp"
#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {

/// The likely other owners of a NIC's settings, and what to do about them, as one condition.
/// `known_to_driver` are those that its plan names.
Condition find_other_owners(Kernel& kernel, std::vector<Condition> known_to_driver);

}  // namespace rdma_qos
