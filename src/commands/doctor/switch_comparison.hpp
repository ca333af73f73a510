#pragma once

#include <string>

#include "commands/doctor/lldp.hpp"
#include "rdma_qos/model/finding.hpp"
#include "rdma_qos/profile/targets.hpp"

namespace rdma_qos {

/// A finding for each difference, one for all that agrees, and one for all that was not announced.
/// `mtu` is the port's, which counts where the profile has none.
FindingList compare_with_switch(const std::string& port, const Targets& targets, unsigned mtu,
                                const Announcement& heard);

}  // namespace rdma_qos
