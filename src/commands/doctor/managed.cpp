#include "commands/doctor/managed.hpp"

#include <set>
#include <string>

namespace rdma_qos {

std::vector<const Member*> managed_members_of(const CheckContext& host) {
  std::vector<const Member*> members;
  for (const Member& member : host.assignment.members) {
    if (member.is_managed()) {
      members.push_back(&member);
    }
  }
  return members;
}

std::vector<const Member*> chosen_members_of(const CheckContext& host) {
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

const SettingsReport& reported_for(const CheckContext& host, const Member& member) {
  static const SettingsReport none;
  const std::string name = member.nic.name();
  for (const NicReport& nic : host.report.nics) {
    if (nic.name == name) {
      return nic.settings;
    }
  }
  return none;
}

Value value_read(const SettingsReport& findings, Setting setting) {
  if (const Row* const row = find_row(findings.rows, setting)) {
    return row->actual;
  }
  const auto found = findings.unmanaged.find(setting);
  return found != findings.unmanaged.end() ? found->second : Value();
}

}  // namespace rdma_qos
