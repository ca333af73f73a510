#pragma once

#include <vector>
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// Fills in what each member has to know of the others: its PF, its bond, a shared RDMA device.
void relate_members(std::vector<Member>& members);

}  // namespace rdma_qos
