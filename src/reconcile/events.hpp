#pragma once

#include "rdma_qos/reconcile/device.hpp"

namespace rdma_qos {

OptionalEvents events_wanted_by(const HostSnapshot& host);
/// Whether the host's devices, names or relations may have changed. A pod's veth changes none.
bool needs_scan(const KernelEvents& events, const HostSnapshot& host);
/// Marks a device if the events are about it.
void mark_if_concerned(Device& device, const KernelEvents& events, Time now);

}  // namespace rdma_qos
