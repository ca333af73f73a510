#pragma once

#include "rdma_qos/host/nic.hpp"
#include "rdma_qos/reconcile/history.hpp"

namespace rdma_qos {

// What a bounce of ours takes from a port. systemd-networkd removes a link's addresses with its
// carrier, and a GID whose old slot is still in use comes back in another.

/// Empty if the port has no table that can be read. The kernel fills the lowest free slot, of
/// hundreds, so a few empty ones in a row are nearly always the end.
std::optional<GidIndices> routable_gids_of(const Nic& nic, Kernel& kernel, unsigned most_empty = 8);

/// Notes the link and its GIDs, just before a write that may take the carrier away.
void note_bounce(History& history, const LinkState& link, const Nic& nic, Kernel& kernel);

/// Whether the link has not had its carrier since our last bounce, or for half a minute its GIDs.
bool is_still_dropped(const History& history, const Nic& nic, Kernel& kernel);

/// "the GID of 192.0.2.1 on eth1 moved from index 3 to 4"; empty if none has moved.
std::string moved_gid(const GidIndices& before, const GidIndices& now);

}  // namespace rdma_qos
