#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {

Result<GroupOnHost, ExitCode> scan_for_group(const Options& options, const Profile& profile,
                                             Kernel& kernel) {
  if (profile.groups.empty()) {
    return fail(options.operand ? ExitCode::kUsage : ExitCode::kWrong, "the profile has no groups");
  }
  const std::string name = options.operand.value_or(profile.groups.front().name);
  const std::string names = join(profile.groups, ", ", &Group::name);
  const auto group = std::ranges::find(profile.groups, name, &Group::name);
  if (group == profile.groups.end()) {
    return fail(ExitCode::kUsage,
                fmt::format("the profile has no group \"{}\", but has {}", name, names));
  }
  if (!options.operand && profile.groups.size() > 1) {
    log_message(Severity::kInfo,
                fmt::format("this is for the first group; name one of {} to choose", names));
  }
  Result<HostSnapshot> host = scan_host(kernel, profile);
  if (!host) {
    return fail(ExitCode::kUnknown, host.error().message);
  }
  return GroupOnHost{*group, std::move(*host)};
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
