#include "rdma_qos/reconcile/bounce.hpp"

#include "rdma_qos/host/rails.hpp"
#include "rdma_qos/kernel/sysfs.hpp"

namespace rdma_qos {
namespace {

bool is_recent(const History& history, Time now) {
  return history.interruption && now - history.interruption->time < Interruption::kTimeToRecover;
}

}  // namespace

std::optional<GidIndices> routable_gids_of(const Nic& nic, Kernel& kernel, unsigned most_empty) {
  const Result<std::vector<RoceV2Gid>> gids =
      nic.rdma && !nic.rdma->is_in_pod() && !nic.rdma->is_raw
          ? list_roce_v2_gids(kernel, nic.rdma->port_path(), most_empty)
          : Error{};
  GidIndices indices;
  for (const RoceV2Gid& gid : gids.value_or({})) {
    if (gid.is_routable) {
      indices[fmt::format("{} on {}", gid.address, gid.interface)] = gid.index;
    }
  }
  return gids ? std::optional(indices) : std::nullopt;
}

void note_bounce(History& history, const LinkState& link, const Nic& nic, Kernel& kernel) {
  // Reading the table delays the write, so a new port and the later steps of a change do without.
  GidIndices present;
  if (history.interruption &&
      kernel.now() - history.interruption->time < Interruption::kTimeToDrop) {
    present = history.gids;
  } else if (const Result<AddressTable> addresses = kernel.addresses();
             !addresses || has_address(nic, *addresses)) {
    present = routable_gids_of(nic, kernel).value_or(GidIndices{});
  }
  // After a recent bounce the addresses may still be on their way back.
  std::erase_if(history.gids, [&](const auto& gid) {
    return !present.contains(gid.first) && !is_recent(history, kernel.now());
  });
  history.gids.insert(present.begin(), present.end());
  history.interruption = Interruption{kernel.now(), link.carrier_changes};
}

bool is_still_dropped(const History& history, const Nic& nic, Kernel& kernel) {
  if (!history.interruption || !nic.link || nic.link->index != history.link_index) {
    return false;
  }
  const Interruption& bounce = *history.interruption;
  const LinkState link = kernel.link(history.link_index).value_or({});
  if (!bounce.is_over(link, kernel.now()) ||
      (link.is_up && link.carrier_changes == bounce.carrier_changes_before + 1)) {
    return true;
  }
  // A bond's GIDs stay with the member that took over.
  if (!link.is_up || nic.bond != 0 || !is_recent(history, kernel.now())) {
    return false;
  }
  const GidIndices present = routable_gids_of(nic, kernel).value_or(GidIndices{});
  return std::ranges::any_of(history.gids,
                             [&](const auto& gid) { return !present.contains(gid.first); });
}

std::string moved_gid(const GidIndices& before, const GidIndices& now) {
  for (const auto& [name, index] : now) {
    if (before.contains(name) && before.at(name) != index) {
      return fmt::format("the GID of {} moved from index {} to {}", name, before.at(name), index);
    }
  }
  return "";
}

}  // namespace rdma_qos
