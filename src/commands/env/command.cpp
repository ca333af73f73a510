#include <fmt/format.h>

#include "commands/env/environment.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/reconcile/reconciler.hpp"

namespace rdma_qos {
namespace {

/// Says why, if there is none.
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
        fmt::format("these are for the first group; name one of {} to choose", join(names, ", ")));
  }
  return names.empty() || options.operand ? nullptr : &profile.groups.front();
}

/// Returns what is missing from the list.
std::vector<std::string> list_ports(const Assignment& assignment, ApplicationClass& wanted) {
  std::vector<std::string> gaps;
  for (const Member& member : assignment.members) {
    const std::optional<RdmaPort>& rdma = member.nic.rdma;
    if (member.group != wanted.group || only_inherits(member, assignment) ||
        (rdma && rdma->is_in_pod())) {
      continue;
    }
    if (!rdma) {
      gaps.push_back(member.nic.name() + " has no RDMA device");
    } else if (!is_listable(rdma->device)) {
      gaps.push_back(fmt::format("no application can be given the name \"{}\"", rdma->device));
    } else if (const ApplicationClass::Port port{rdma->device, rdma->port};
               !contains(wanted.ports, port)) {
      wanted.ports.push_back(port);
    }
  }
  for (const NicReport& nic : assignment.absent) {
    if (nic.group == wanted.group && nic.status() == Status::kMissing) {
      gaps.push_back(nic.name + " is missing");
    }
  }
  for (const GroupProblem& problem : assignment.problems) {
    if (problem.group == wanted.group) {
      gaps.push_back(problem.condition.reason);
    }
  }
  if (wanted.ports.empty() && gaps.empty()) {
    gaps.emplace_back("it has no RDMA device on this host");
  }
  return gaps;
}

}  // namespace

ExitCode env_command(const Options& options, const Profile& profile) {
  const Group* const group = chosen_group(options, profile);
  if (group == nullptr) {
    return options.operand ? ExitCode::kUsage : ExitCode::kWrong;
  }
  LinuxKernel kernel;
  const Result<Assignment> assignment = Reconciler(kernel).scan(profile);
  if (!assignment) {
    return fail(ExitCode::kUnknown, assignment.error().message);
  }
  const Desired desired = desired_of(*group);
  ApplicationClass wanted{.group = group->name};
  if (desired.rdma) {
    wanted.tos = desired.tos();
    wanted.service_level =
        desired.trust() == Trust::kPcp ? std::optional(desired.rdma->priority) : std::nullopt;
  } else {
    log_message(Severity::kInfo,
                fmt::format("group {} has rdma: keep, and so no traffic class", group->name));
  }
  const std::vector<std::string> gaps = list_ports(*assignment, wanted);
  for (const std::string& gap : gaps) {
    log_message(Severity::kError, fmt::format("group {}: {}", group->name, gap));
  }
  fmt::print("{}", options.json ? environment_as_json(wanted) : environment_as_shell(wanted));
  return gaps.empty() ? ExitCode::kOk : ExitCode::kWrong;
}

}  // namespace rdma_qos
