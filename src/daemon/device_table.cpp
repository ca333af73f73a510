#include "daemon/device_table.hpp"

#include <algorithm>
#include <utility>

#include "rdma_qos/drivers/common/host_settings.hpp"

namespace rdma_qos {
namespace {

bool is_new_device(const Nic& before, const Nic& after) {
  const bool new_link = after.link && (!before.link || before.link->index != after.link->index);
  return new_link ||
         (after.rdma && (!before.rdma || before.rdma->generation != after.rdma->generation));
}

}  // namespace

void DeviceTable::adopt(const Assignment& assignment, Trigger arrival, Time now) {
  std::map<std::string, Member> before = std::exchange(members_, {});
  for (const Member& member : assignment.members) {
    const std::string& id = member.nic.id;
    const auto known = before.find(id);
    if (known == before.end() || is_new_device(known->second.nic, member.nic)) {
      queue_.mark_new(id, arrival, now);
    } else if (known->second != member) {
      const bool was_being_named = known->second.condition.status == Status::kPending;
      queue_.mark(id, was_being_named ? arrival : Trigger::kLinkEvent, now);
    }
    before.erase(id);
    members_[id] = member;
  }
  for (const auto& [id, member] : before) {
    queue_.forget(id);
    reports_.erase(id);
  }
  absent_ = assignment.absent;
  problems_ = assignment.problems;
}

void DeviceTable::mark(const KernelChanges& changes, Time now) {
  if (changes.routing_changed) {
    // Clearing up after each change of address is no fight.
    queue_.mark(host_member().nic.id, Trigger::kLinkEvent, now, {Scope::kPort});
  }
  for (const auto& [id, member] : members_) {
    const Nic& nic = member.nic;
    const auto has_changed = [&](const Link& link) {
      return changes.changed_links.contains(link.index);
    };
    if ((nic.link && has_changed(*nic.link)) ||
        (member.targets.source_routing && changes.routing_changed) ||
        ((member.targets.mtu || member.targets.source_routing) &&
         std::any_of(nic.uppers.begin(), nic.uppers.end(), has_changed))) {
      queue_.mark(id, Trigger::kLinkEvent, now);
    }
    if (nic.link && changes.dcb_interfaces.contains(nic.link->name)) {
      queue_.mark(id, Trigger::kDcbEvent, now);
    }
    if (nic.rdma &&
        (changes.rdma_cm_reloaded || changes.reset_functions.contains(nic.rdma->function_path))) {
      queue_.mark(id, Trigger::kDeviceAdded, now, {Scope::kRdmaDevice});
    } else if (nic.rdma && changes.renamed_functions.contains(nic.rdma->function_path)) {
      queue_.mark(id, Trigger::kLinkEvent, now);
    }
  }
}

void DeviceTable::mark_all(Trigger trigger, Time now, const std::set<Scope>& reset_scopes) {
  for (const auto& [id, member] : members_) {
    queue_.mark(id, trigger, now, reset_scopes);
  }
  queue_.mark(host_member().nic.id, trigger, now, reset_scopes);
}

const Member* DeviceTable::find(const std::string& id) const {
  const auto found = members_.find(id);
  return found == members_.end() ? nullptr : &found->second;
}

void DeviceTable::note(const std::string& id, const NicReport& report) {
  if (members_.contains(id)) {
    reports_[id] = {.parent = report.parent, .condition = {report.status()}};
  } else {
    host_ = report.settings;
  }
}

Report DeviceTable::report() const {
  Report report{.host = host_, .nics = absent_, .groups = problems_};
  for (const auto& [id, nic] : reports_) {
    report.nics.push_back(nic);
  }
  return report;
}

bool is_still_arriving(const Report& report) {
  return std::any_of(report.nics.begin(), report.nics.end(),
                     [](const NicReport& nic) {
                       return nic.counts && (nic.status() == Status::kPending ||
                                             nic.status() == Status::kMissing);
                     }) ||
         std::any_of(report.groups.begin(), report.groups.end(), [](const GroupProblem& group) {
           return group.condition.status == Status::kMissing;
         });
}

}  // namespace rdma_qos
