#pragma once

#include "rdma_qos/host/topology.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

// One profile often serves hosts that keep the kernel's names and hosts where udev replaces them.

bool has_renamed_rdma_device(const Nic& nic);

/// The present name of whatever part of a NIC `selector` may have meant under the kernel's names.
/// Empty unless the selector has that form and the part has been renamed.
std::string name_since_rename(const Selector& selector, const Nic& nic);

/// "udev has renamed such devices here: ...", with the ports' names. Empty if it has not.
std::string hint_at_renames(const Selector& selector, const Topology& topology);

}  // namespace rdma_qos
