#include "rdma_qos/reconcile/job_class.hpp"

#include "reconcile/move.hpp"

namespace rdma_qos {
namespace {

bool goes_by_tag(const SettingValues& path) {
  return value_in(path, Setting::kTrust) == Value(Trust::kPcp);
}

bool carries(const SettingValues& path, const JobClass& job) {
  return goes_by_tag(path) ? job.service_level && pfc_of(path).contains(*job.service_level)
                           : lossless_dscps(path)[dscp_of(job.tos).value()];
}

/// The port's own class first. A host whose jobs all set their own may have none.
std::vector<JobClass> classes_offered_by(const SettingValues& path, Tos own) {
  if (goes_by_tag(path)) {
    return transformed(pfc_of(path).members(), [&](Priority tag) { return JobClass{own, tag}; });
  }
  std::vector<JobClass> classes{{own}};
  append(classes, transformed(Dscp::all(), [](Dscp dscp) { return JobClass{tos_of(dscp)}; }));
  std::erase_if(classes, [&](const JobClass& job) { return !carries(path, job); });
  return classes;
}

}  // namespace

std::optional<JobClass> class_for_jobs(const Group& group, const std::vector<Member>& members,
                                       const StateDirectory& state) {
  const Desired desired = desired_of(group);
  const std::optional<Tos> tos = desired.tos();
  if (!desired.rdma || !tos) {
    return std::nullopt;
  }
  std::vector<JobClass> classes{{*tos, desired.trust() == Trust::kPcp
                                           ? std::optional(desired.rdma->priority)
                                           : std::nullopt}};
  std::map<std::string, SettingValues> paths;
  for (const Member& member : members) {
    const Nic& nic = member.nic;
    const std::string name = nic.is_vf() ? member.parent : nic.name();
    if (member.group != group.name || paths.contains(name)) {
      continue;
    }
    const History saved = state.load(nic.is_vf() ? nic.parent_id : nic.id).value_or({});
    const SettingValues path = path_in(saved.move.from);
    // A class that the profile means to be lossy stays so.
    const bool is_as_meant =
        !desired.pfc().value_or(PrioritySet()).contains(desired.rdma->priority) &&
        class_of(path) == tos;
    if (const std::vector<JobClass> offered =
            classes_offered_by(path, saved.move.protected_class.value_or(*tos));
        !offered.empty() && !is_as_meant) {
      paths[name] = path;
      append(classes, offered);
    }
  }
  for (JobClass& job : classes) {
    for (const auto& [name, path] : paths) {
      if (!carries(path, job)) {
        job.lossy_ports.push_back(name);
      }
    }
  }
  return *std::ranges::min_element(classes, {},
                                   [](const JobClass& job) { return job.lossy_ports.size(); });
}

}  // namespace rdma_qos
