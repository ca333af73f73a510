#pragma once

#include <string>

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/model/counters.hpp"

namespace rdma_qos {

/// Totals since the driver loaded. `port_directory` is an RDMA device's ports/N in sysfs.
LossCounters read_loss_counters(Kernel& kernel, const std::string& port_directory,
                                const Pause& pause = no_pause);

/// Those that any driver has a name for; none if they cannot be read.
Statistics read_statistics(Kernel& kernel, const Link& link);

/// Picks them out of a port's ethtool statistics, whichever vendor's they are.
EthernetCounters ethernet_counters_in(const Statistics& statistics);

/// Costs firmware commands. Whatever cannot be read is left empty.
PortCounters read_port_counters(Kernel& kernel, const Nic& nic, const Pause& pause = no_pause);

/// Counters start again when a driver makes its interface or its RDMA device anew.
bool has_same_counters(const Nic& before, const Nic& after);

/// All of a port's, and of a VF that only inherits its group just those of loss.
PortCounters read_counters_of(const Member& member, const Assignment& assignment, Kernel& kernel,
                              const Pause& pause = no_pause);

}  // namespace rdma_qos
