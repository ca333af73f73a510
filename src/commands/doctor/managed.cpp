#include "commands/doctor/checks.hpp"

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
  std::erase_if(members,
                [&](const Member* member) { return only_inherits(*member, host.assignment); });
  return members;
}

const SettingsReport& reported_for(const CheckContext& host, const Member& member) {
  static const SettingsReport none;
  const auto found = std::ranges::find(host.report.nics, member.nic.name(), &NicReport::name);
  return found != host.report.nics.end() ? found->settings : none;
}

}  // namespace rdma_qos
