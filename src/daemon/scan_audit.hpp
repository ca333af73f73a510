#pragma once

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/output/audit.hpp"

namespace rdma_qos {

/// Warns of the ports and VFs that a new profile no longer manages.
void log_those_leaving(const HostSnapshot& before, const HostSnapshot& after);

/// Logs what the profile names and a scan does not find, once for as long as that lasts.
void log_what_is_lacking(const HostSnapshot* before, const HostSnapshot& after, Trigger trigger);

}  // namespace rdma_qos
