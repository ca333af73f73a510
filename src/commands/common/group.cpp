#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"

namespace rdma_qos {

const Group* chosen_group(const Options& options, const Profile& profile) {
  std::vector<std::string> names;
  for (const Group& group : profile.groups) {
    if (options.operand == group.name) {
      return &group;
    }
    names.push_back(group.name);
  }
  if (names.empty()) {
    log_message(Severity::kError, "the profile has no groups");
  } else if (options.operand) {
    log_message(Severity::kError, fmt::format("the profile has no group \"{}\", but has {}",
                                              *options.operand, join(names, ", ")));
  } else if (names.size() > 1) {
    log_message(
        Severity::kInfo,
        fmt::format("this is for the first group; name one of {} to choose", join(names, ", ")));
  }
  return names.empty() || options.operand ? nullptr : &profile.groups.front();
}

std::vector<std::string> absences_in(const Assignment& assignment, const std::string& group) {
  std::vector<std::string> gaps;
  for (const NicReport& nic : assignment.absent) {
    if (nic.group == group && nic.status() == Status::kMissing) {
      gaps.push_back(nic.name + " is missing");
    }
  }
  for (const GroupProblem& problem : assignment.problems) {
    if (problem.group == group) {
      gaps.push_back(problem.condition.reason);
    }
  }
  return gaps;
}

}  // namespace rdma_qos
