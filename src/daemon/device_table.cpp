#include "daemon/device_table.hpp"

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/counters/read.hpp"

namespace rdma_qos {

namespace {

bool is_new_device(const Nic& before, const Nic& after) {
  const bool new_link = after.link && (!before.link || before.link->index != after.link->index);
  return new_link ||
         (after.rdma && (!before.rdma || before.rdma->generation != after.rdma->generation));
}

}  // namespace

void DeviceTable::adopt_member(const Member& member, std::map<std::string, Device>& before,
                               Trigger arrival, Time now) {
  const std::string& id = member.nic.id;
  const auto known = before.extract(id);
  Device& device = devices_[id] = known ? std::move(known.mapped()) : Device{};
  const Member earlier = std::exchange(device.member, member);
  if (!known || is_new_device(earlier.nic, member.nic)) {
    queue_.mark_new(id, arrival, now);
  } else if (earlier != member) {
    const bool was_being_named = earlier.condition.status == Status::kPending;
    queue_.mark(id, was_being_named ? arrival : Trigger::kLinkEvent, now);
  }
  if (!has_same_counters(earlier.nic, member.nic)) {
    device.counters = {};
  }
  if (earlier.condition.status == Status::kUnmanaged &&
      member.condition.status != Status::kUnmanaged) {
    device.report.reset();
  }
  if (member.nic.link) {
    watched_[member.nic.link->index] = *member.nic.link;
  }
}

void DeviceTable::warn_of_those_leaving(const Topology& topology,
                                        const Assignment& assignment) const {
  std::set<std::string> left;
  for (const Nic& nic : topology.nics) {
    left.insert(nic.id);
  }
  for (const Member& member : assignment.members) {
    if (member.condition.status != Status::kUnmanaged) {
      left.erase(member.nic.id);
    }
  }
  std::size_t vfs = 0;
  for (const auto& [id, device] : devices_) {
    if (left.contains(id) && device.member.condition.status != Status::kUnmanaged) {
      if (device.member.nic.is_vf()) {
        ++vfs;
      } else {
        log_entry(leaving_entry({.name = device.member.nic.name(),
                                 .group = device.member.group,
                                 .pci = device.member.nic.function.pci}));
      }
    }
  }
  if (vfs > 0) {
    log_entry({Severity::kWarning, count_of(vfs, "VF") + " left management with this profile",
               message_id::kUnmanaged});
  }
}

void DeviceTable::adopt(const Topology& topology, const Assignment& assignment, Trigger arrival,
                        Time now) {
  if (arrival == Trigger::kReload) {
    warn_of_those_leaving(topology, assignment);
  }
  watched_.clear();
  for (const Nic& nic : topology.nics) {
    // A virtual link is of no use until it gets an RDMA device, which is an event of its own.
    if (nic.link && (nic.link->kind.empty() || nic.rdma)) {
      watched_[nic.link->index] = *nic.link;
    }
  }
  for (const Link& upper : topology.uppers) {
    watched_[upper.index] = upper;
  }
  std::map<std::string, Device> before = std::exchange(devices_, {});
  adopt_member(assignment.host, before, arrival, now);
  for (const Member& member : assignment.members) {
    adopt_member(member, before, arrival, now);
  }
  for (const auto& [id, device] : before) {
    queue_.forget(id);
  }
  lacking_ = {.nics = assignment.absent, .groups = assignment.problems};
}

OptionalEvents DeviceTable::wanted_events() const {
  OptionalEvents wanted{.routing = std::ranges::any_of(devices_, [](const auto& entry) {
                          return entry.second.member.desired.has(Setting::kSourceRouting);
                        })};
  for (const auto& [index, link] : watched_) {
    if (!link.kind.empty() && !is_upper(link)) {
      wanted.virtual_links.insert(index);
    }
  }
  return wanted;
}

bool DeviceTable::needs_scan(const KernelEvents& events) const {
  const auto matters = [&](const Link& link) {
    return watched_.contains(link.index) || link.kind.empty() || is_upper(link);
  };
  const auto is_news = [&](const Link& link) {
    return watched_.contains(link.index) ? watched_.at(link.index) != link : matters(link);
  };
  return !events.reset_functions.empty() || !events.renamed_functions.empty() ||
         std::ranges::any_of(events.removed_links, matters) ||
         std::ranges::any_of(events.changed_links, is_news);
}

void DeviceTable::mark(const KernelEvents& events, Time now) {
  if (events.routing_changed) {
    // Clearing up after each change of address is no fight.
    queue_.mark(kHostId, Trigger::kLinkEvent, now, {Scope::kPort});
  }
  const auto has_changed = [&](const Link& link) {
    return contains(events.changed_links, link.index, &Link::index);
  };
  for (const auto& [id, device] : devices_) {
    const Nic& nic = device.member.nic;
    const bool has_routing = device.member.desired.has(Setting::kSourceRouting);
    const bool minds_uppers = has_routing || device.member.desired.has(Setting::kMtu) ||
                              device.member.desired.has(Setting::kVlanPriority) ||
                              (device.report && find_row(device.report->settings.rows,
                                                         Setting::kVlanPriority) != nullptr) ||
                              device.member.desired.trust() == Trust::kPcp;
    if ((nic.link && has_changed(*nic.link)) || (has_routing && events.routing_changed) ||
        (minds_uppers && std::ranges::any_of(nic.uppers, has_changed))) {
      queue_.mark(id, Trigger::kLinkEvent, now);
    }
    if (nic.link && events.dcb_interfaces.contains(nic.link->name)) {
      queue_.mark(id, Trigger::kDcbEvent, now);
    }
    if (nic.rdma &&
        (events.rdma_cm_reloaded || events.reset_functions.contains(nic.rdma->function_path))) {
      queue_.mark(id, Trigger::kDeviceAdded, now, {Scope::kRdmaDevice});
    } else if (nic.rdma && events.renamed_functions.contains(nic.rdma->function_path)) {
      queue_.mark(id, Trigger::kLinkEvent, now);
    }
  }
}

void DeviceTable::mark_all(Trigger trigger, Time now, const std::set<Scope>& reset_scopes) {
  for (const auto& [id, device] : devices_) {
    queue_.mark(id, trigger, now, reset_scopes);
  }
}

std::vector<std::string> DeviceTable::mark_dependents(const WorkQueue::Task& task,
                                                      const ReconcileResult& visit) {
  std::vector<std::string> marked;
  if (!visit.path_is_news) {
    return marked;
  }
  const bool was_changed = !visit.report.settings.changes.empty();
  for (const auto& [id, device] : devices_) {
    const bool is_waiting = device.report && device.report->status() == Status::kPending;
    if ((was_changed || is_waiting) && contains(device.member.other_ports, task.id)) {
      queue_.mark_first(marked.emplace_back(id), task.trigger);
    }
  }
  return marked;
}

void DeviceTable::note(Device& device, const ReconcileResult& visit, Trigger trigger) {
  const NicReport& report = visit.report;
  if (!std::exchange(device.is_locked, visit.is_locked) && visit.is_locked) {
    log_message(Severity::kInfo,
                fmt::format("{}: waiting, because {}", device.member.nic.name(), kLockedReason));
  }
  if (visit.is_locked) {
    return;
  }
  std::ranges::for_each(device.audit.entries_for(report, trigger), log_entry);
  device.report =
      device.member.nic.is_vf()
          ? NicReport{.parent = report.parent,
                      .condition = {report.status()},
                      .settings = {.held_by = report.is_held() ? report.settings.held_by : ""}}
          : report;
  device.contested_settings = static_cast<unsigned>(
      std::ranges::count(report.settings.rows, Status::kContested, &Row::status));
}

void DeviceTable::audit_what_is_lacking(Trigger trigger) {
  std::vector<NicReport> reports = lacking_.nics;
  for (const GroupProblem& problem : lacking_.groups) {
    reports.push_back({.group = problem.group, .condition = problem.condition});
  }
  std::map<std::string, AuditTrail> before = std::exchange(lacking_audits_, {});
  for (const NicReport& report : reports) {
    const std::string key = report.group + "/" + report.name;
    std::ranges::for_each(
        lacking_audits_.try_emplace(key, before[key]).first->second.entries_for(report, trigger),
        log_entry);
  }
}

Report DeviceTable::report() const {
  Report report = lacking_;
  for (const auto& [id, device] : devices_) {
    if (device.report && device.member.is_host()) {
      report.host = device.report->settings;
    } else if (device.is_locked) {
      report.nics.push_back({.parent = device.member.parent, .condition = {Status::kPending}});
    } else if (device.report) {
      report.nics.push_back(
          {.parent = device.report->parent, .condition = {device.report->status()}});
    }
  }
  return report;
}

bool is_still_arriving(const Report& report) {
  return std::ranges::any_of(report.nics,
                             [](const NicReport& nic) {
                               return nic.counts && (nic.status() == Status::kPending ||
                                                     nic.status() == Status::kMissing);
                             }) ||
         std::ranges::any_of(report.groups, [](const GroupProblem& group) {
           return group.condition.status == Status::kMissing;
         });
}

}  // namespace rdma_qos
