#include "reconcile/usage.hpp"

namespace rdma_qos {

BondLinks links_around(const VisitContext& context) {
  const Nic& nic = context.member.nic;
  Kernel& kernel = context.kernel;
  // A link that cannot be read, or is in a pod, may be in use.
  BondLinks links{
      .has_carrier =
          !nic.link ||
          kernel.link(nic.link->index).transform(&LinkState::has_carrier).value_or(true)};
  bool has_live_peer = false;
  for (const Nic& peer : context.host.topology.nics) {
    if (nic.bond == 0 || peer.bond != nic.bond || peer.id == nic.id || !peer.link) {
      continue;
    }
    const LinkState link = kernel.link(peer.link->index).value_or({});
    const std::optional<Interruption> interruption =
        context.state.load(peer.id, kernel.now()).value_or({}).interruption;
    if (interruption && !interruption->is_over(link, kernel.now())) {
      links.recovering_peer = peer.name();
    }
    has_live_peer = has_live_peer || link.is_live();
    links.dead_peer = has_live_peer ? "" : peer.name();
  }
  return links;
}

}  // namespace rdma_qos
