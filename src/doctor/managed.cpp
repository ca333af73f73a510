#include "rdma_qos/doctor/managed.hpp"

#include <set>
#include <string>
#include <utility>

namespace rdma_qos {

std::vector<const Member*> managed_members_of(const Examination& host) {
  std::vector<const Member*> members;
  for (const Member& member : host.assignment.members) {
    if (member.is_managed()) {
      members.push_back(&member);
    }
  }
  return members;
}

std::vector<const Member*> chosen_members_of(const Examination& host) {
  std::vector<const Member*> members = managed_members_of(host);
  std::set<std::pair<std::string, std::string>> ids_with_groups;
  for (const Member* member : members) {
    ids_with_groups.emplace(member->nic.id, member->group);
  }
  std::erase_if(members, [&](const Member* member) {
    return ids_with_groups.contains({member->nic.parent_id, member->group});
  });
  return members;
}

const Findings& reported_for(const Examination& host, const Member& member) {
  static const Findings none;
  const std::string name = member.nic.name();
  for (const NicReport& nic : host.report.nics) {
    if (nic.name == name) {
      return nic.findings;
    }
  }
  return none;
}

Value value_read(const Findings& findings, Setting setting) {
  if (const Row* const row = find_row(findings.rows, setting)) {
    return row->actual;
  }
  const auto found = findings.unmanaged.find(setting);
  return found != findings.unmanaged.end() ? found->second : Value();
}

}  // namespace rdma_qos
