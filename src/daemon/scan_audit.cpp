#include "daemon/scan_audit.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

/// By group and name.
std::map<std::string, NicReport> lacking_in(const Assignment& assignment) {
  std::map<std::string, NicReport> lacking;
  for (const NicReport& nic : assignment.absent) {
    lacking[nic.group + "/" + nic.name] = nic;
  }
  for (const auto& [group, condition] : assignment.problems) {
    lacking[group + "/"] = {.group = group, .condition = condition};
  }
  return lacking;
}

}  // namespace

void log_those_leaving(const HostSnapshot& before, const HostSnapshot& after) {
  std::set<std::string> left;
  for (const Nic& nic : after.topology.nics) {
    left.insert(nic.id);
  }
  for (const Member& member : after.assignment.members) {
    if (member.condition.status != Status::kUnmanaged) {
      left.erase(member.nic.id);
    }
  }
  std::size_t vfs = 0;
  for (const Member& member : before.assignment.members) {
    if (!left.contains(member.nic.id) || member.condition.status == Status::kUnmanaged) {
      continue;
    }
    if (member.nic.is_vf()) {
      ++vfs;
    } else {
      log_entry(leaving_entry(
          {.name = member.nic.name(), .group = member.group, .pci = member.nic.function.pci}));
    }
  }
  if (vfs > 0) {
    log_entry({Severity::kWarning, count_of(vfs, "VF") + " left management with this profile",
               message_id::kUnmanaged});
  }
}

void log_what_is_lacking(const HostSnapshot* before, const HostSnapshot& after, Trigger trigger) {
  const auto known =
      before != nullptr ? lacking_in(before->assignment) : std::map<std::string, NicReport>();
  for (const auto& [key, report] : lacking_in(after.assignment)) {
    if (!known.contains(key) || known.at(key).condition != report.condition) {
      std::ranges::for_each(AuditTrail().entries_for(report, trigger), log_entry);
    }
  }
}

}  // namespace rdma_qos
