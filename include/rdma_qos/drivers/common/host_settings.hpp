#pragma once

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/kernel/kernel.hpp"

namespace rdma_qos {

/// Stands for the host where a NIC is expected.
const Member& host_member();

/// What is wanted of the settings that belong to no NIC.
struct HostTargets {
  std::optional<std::uint64_t> tcp_ecn;
};

Plan plan_host(Kernel& kernel, const HostTargets& targets, const std::vector<Member>& members,
               const PriorState& prior);

}  // namespace rdma_qos
