#include "reconcile/events.hpp"

namespace rdma_qos {
namespace {

/// By index: the links whose events matter.
std::map<int, const Link*> watched_links(const HostSnapshot& host) {
  std::map<int, const Link*> watched;
  for (const Nic& nic : host.topology.nics) {
    // A virtual link is of no use until it gets an RDMA device, which is an event of its own.
    if (nic.link && (nic.link->kind.empty() || nic.rdma)) {
      watched[nic.link->index] = &*nic.link;
    }
  }
  for (const Link& upper : host.topology.uppers) {
    watched[upper.index] = &upper;
  }
  for (const Member& member : host.assignment.members) {
    if (member.nic.link) {
      watched[member.nic.link->index] = &*member.nic.link;
    }
  }
  return watched;
}

}  // namespace

OptionalEvents events_wanted_by(const HostSnapshot& host) {
  OptionalEvents wanted{.routing =
                            std::ranges::any_of(host.assignment.members, [](const Member& member) {
                              return member.desired.has(Setting::kSourceRouting);
                            })};
  for (const auto& [index, link] : watched_links(host)) {
    if (!link->kind.empty() && !is_upper(*link)) {
      wanted.virtual_links.insert(index);
    }
  }
  return wanted;
}

bool needs_scan(const KernelEvents& events, const HostSnapshot& host) {
  if (!events.reset_functions.empty() || !events.renamed_functions.empty() ||
      !events.named_rdma_devices.empty()) {
    return true;
  }
  if (events.removed_links.empty() && events.changed_links.empty()) {
    return false;
  }
  const std::map<int, const Link*> watched = watched_links(host);
  const auto matters = [&](const Link& link) {
    return watched.contains(link.index) || link.kind.empty() || is_upper(link);
  };
  const auto is_news = [&](const Link& link) {
    return watched.contains(link.index) ? *watched.at(link.index) != link : matters(link);
  };
  return std::ranges::any_of(events.removed_links, matters) ||
         std::ranges::any_of(events.changed_links, is_news);
}

void mark_if_concerned(Device& device, const KernelEvents& events, Time now) {
  const Nic& nic = device.member->nic;
  const Desired& desired = device.member->desired;
  if (device.member->is_host() && events.routing_changed) {
    // Clearing up after each change of address is no fight.
    device.mark(Trigger::kLinkEvent, now, {Scope::kPort});
  }
  const auto has_changed = [&](const Link& link) {
    return contains(events.changed_links, link.index, &Link::index);
  };
  const auto minds_uppers = [&] {
    return desired.has(Setting::kSourceRouting) || desired.has(Setting::kMtu) ||
           desired.has(Setting::kVlanPriority) || desired.trust() == Trust::kPcp ||
           (device.report &&
            find_row(device.report->settings.rows, Setting::kVlanPriority) != nullptr);
  };
  if ((nic.link && has_changed(*nic.link)) ||
      (events.routing_changed && desired.has(Setting::kSourceRouting)) ||
      (std::ranges::any_of(nic.uppers, has_changed) && minds_uppers())) {
    device.mark(Trigger::kLinkEvent, now);
  }
  if (nic.link && events.dcb_interfaces.contains(nic.link->name)) {
    device.mark(Trigger::kDcbEvent, now);
  }
  if (nic.rdma &&
      (events.rdma_cm_reloaded || events.reset_functions.contains(nic.rdma->function_path))) {
    device.mark(Trigger::kDeviceAdded, now, {Scope::kRdmaDevice});
  } else if (nic.rdma && events.renamed_functions.contains(nic.rdma->function_path)) {
    device.mark(Trigger::kLinkEvent, now);
  }
}

}  // namespace rdma_qos
