#pragma once

#include <string>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/host/nic.hpp"
#include "rdma_qos/kernel/statistics.hpp"
#include "rdma_qos/model/counters.hpp"

namespace rdma_qos {

/// Totals since the driver loaded. `port_directory` is an RDMA device's ports/N in sysfs.
LossCounters read_loss_counters(const std::string& port_directory);

/// Picks them out of a port's ethtool statistics, whichever vendor's they are.
PriorityCounters priority_counters_in(const Statistics& statistics);
EthernetCounters ethernet_counters_in(const Statistics& statistics);

RdmaCounters read_rdma_counters(const std::string& port_directory);

/// Costs firmware commands. Whatever cannot be read is left empty.
PortCounters read_port_counters(NetlinkSocket& route, const Nic& nic);

/// Counters start again when a driver makes its interface or its RDMA device anew.
bool has_same_counters(const Nic& before, const Nic& after);

/// How long it takes until a packet shows in the counters.
Duration counter_delay(const Nic& nic);

}  // namespace rdma_qos
