#include "rdma_qos/reconcile/device.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFoldWindow = 100ms;
/// How long a new device is watched for files that its driver is not known to have.
constexpr Duration kSettlingTime = 30s;

void plan_poll(Device& device, Time now) {
  std::vector<Awaited>& awaited = device.revisit.awaited;
  std::erase_if(awaited, [&](const Awaited& each) {
    return each.kind == Awaited::Kind::kUnlikelyPath && now - device.appeared > kSettlingTime;
  });
  // Often at first, and then each second.
  device.next_poll = awaited.empty()
                         ? kNever
                         : now + std::clamp<Duration>((now - device.waiting_since) / 10, 50ms, 1s);
}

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

void Device::mark(Trigger trigger, Time now, const std::set<Scope>& reset_scopes) {
  revisit.trigger = revisit.is_asked_for ? std::max(revisit.trigger, trigger) : trigger;
  revisit.is_asked_for = true;
  revisit.reset_scopes.insert(reset_scopes.begin(), reset_scopes.end());
  revisit.at = std::min(revisit.at, std::max(now, visited.value_or(Time()) + kFoldWindow));
}

void Device::poll(const VisitContext& context) {
  const Time now = context.kernel.now();
  if (now < next_poll) {
    return;
  }
  for (const Awaited& awaited : revisit.awaited) {
    if (may_have_come(awaited, context)) {
      revisit.at = std::min(revisit.at, now);
      const bool is_path = awaited.kind <= Awaited::Kind::kUnlikelyPath;
      revisit.trigger = is_path && !revisit.is_asked_for ? Trigger::kDeviceAdded : revisit.trigger;
    }
  }
  plan_poll(*this, now);
}

void Device::plan_revisit(const Revisit& next, Duration reread_delay, Time now) {
  visited = now;
  waiting_since = revisit.awaited.empty() ? now : waiting_since;
  revisit.awaited = next.awaited;
  revisit.at = std::min({revisit.at, std::max(next.at, now + kFoldWindow),
                         rereads > 0 ? now + reread_delay : kNever});
  plan_poll(*this, now);
}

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

void Device::mark_if_concerned(const KernelEvents& events, Time now) {
  const Nic& nic = member->nic;
  const Desired& desired = member->desired;
  if (member->is_host() && events.routing_changed) {
    // Clearing up after each change of address is no fight.
    mark(Trigger::kLinkEvent, now, {Scope::kPort});
  }
  const auto has_changed = [&](const Link& link) {
    return contains(events.changed_links, link.index, &Link::index);
  };
  const auto minds_uppers = [&] {
    return desired.has(Setting::kSourceRouting) || desired.has(Setting::kMtu) ||
           desired.has(Setting::kVlanPriority) || desired.trust() == Trust::kPcp ||
           (report && find_row(report->settings.rows, Setting::kVlanPriority) != nullptr);
  };
  if ((nic.link && has_changed(*nic.link)) ||
      (events.routing_changed && desired.has(Setting::kSourceRouting)) ||
      (std::ranges::any_of(nic.uppers, has_changed) && minds_uppers())) {
    mark(Trigger::kLinkEvent, now);
  }
  if (nic.link && events.dcb_interfaces.contains(nic.link->name)) {
    mark(Trigger::kDcbEvent, now);
  }
  if (nic.rdma &&
      (events.rdma_cm_reloaded || events.reset_functions.contains(nic.rdma->function_path))) {
    mark(Trigger::kDeviceAdded, now, {Scope::kRdmaDevice});
  } else if (nic.rdma && events.renamed_functions.contains(nic.rdma->function_path)) {
    mark(Trigger::kLinkEvent, now);
  }
}

}  // namespace rdma_qos
