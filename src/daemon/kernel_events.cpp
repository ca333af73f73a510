#include "daemon/kernel_events.hpp"

#include <linux/rtnetlink.h>

#include <algorithm>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/kernel/dcbnl.hpp"
#include "rdma_qos/kernel/routes.hpp"
#include "rdma_qos/kernel/uevents.hpp"

namespace rdma_qos {
namespace {

void on_uevent(const Uevent& event, KernelChanges& changes) {
  if (event.subsystem == "infiniband" || event.subsystem == "infiniband_verbs") {
    changes.rescan = true;
    std::string function = directory_name(directory_name(event.path));
    if (function == "/sys/devices/virtual") {
      function.clear();
    }
    const bool was_reset = event.action == "add" || event.action == "remove";
    (was_reset ? changes.reset_functions : changes.renamed_functions).insert(function);
  } else if (event.path == "/sys/module/rdma_cm") {
    changes.rdma_cm_reloaded = true;
  }
}

}  // namespace

KernelEvents::KernelEvents()
    : route_(value_or_throw(NetlinkSocket::subscribe(NETLINK_ROUTE, {RTNLGRP_LINK, RTNLGRP_DCB}))),
      uevents_(value_or_throw(subscribe_to_uevents())) {}

void KernelEvents::watch(const Topology& topology, const Assignment& assignment) {
  watched_.clear();
  awaited_names_.clear();
  for (const Nic& nic : topology.nics) {
    if (nic.link && nic.link->kind.empty()) {
      watched_[nic.link->index] = *nic.link;
    }
  }
  for (const Member& member : assignment.members) {
    if (member.nic.link) {
      watched_[member.nic.link->index] = *member.nic.link;
    }
  }
  // A router has thousands of these a second.
  const bool routes =
      std::any_of(assignment.members.begin(), assignment.members.end(),
                  [](const Member& member) { return member.targets.source_routing; });
  for (const int group : {RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV4_ROUTE, RTNLGRP_IPV4_RULE}) {
    route_.set_membership(group, routes);
  }
  for (const Link& upper : topology.uppers) {
    watched_[upper.index] = upper;
  }
  for (const NicReport& absent : assignment.absent) {
    awaited_names_.insert(absent.name);
  }
}

void KernelEvents::on_link(const NetlinkMessage& message, KernelChanges& changes) const {
  const std::optional<LinkState> state = decode_link(message.payload);
  if (!state) {
    return;
  }
  const Link& link = state->link;
  const auto known = watched_.find(link.index);
  const auto is_awaited = [&](const std::string& name) { return awaited_names_.contains(name); };
  const bool matters = known != watched_.end() || link.kind.empty() || is_upper(link) ||
                       is_awaited(link.name) ||
                       std::any_of(link.altnames.begin(), link.altnames.end(), is_awaited);
  if (!matters) {
    return;
  }
  const bool was_removed = message.type == RTM_DELLINK;
  (was_removed ? changes.removed_links : changes.changed_links).insert(link.index);
  changes.rescan =
      changes.rescan || was_removed || known == watched_.end() || known->second != link;
}

KernelChanges KernelEvents::drain() {
  KernelChanges changes;
  const bool route_complete = route_.drain([&](Bytes datagram) {
    for (const NetlinkMessage& message : messages_in(datagram)) {
      if (message.type == RTM_NEWLINK || message.type == RTM_DELLINK) {
        on_link(message, changes);
      } else if (message.type == RTM_SETDCB || message.type == RTM_GETDCB) {
        changes.dcb_interfaces.insert(decode_dcb_interface(message.payload));
      } else if (concerns_source_routing(message)) {
        changes.routing_changed = true;
      }
    }
  });
  const bool uevents_complete =
      uevents_.drain([&](Bytes datagram) { on_uevent(decode_uevent(datagram), changes); });
  changes.overrun = !route_complete || !uevents_complete;
  return changes;
}

}  // namespace rdma_qos
