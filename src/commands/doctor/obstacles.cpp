#include <algorithm>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/reconcile/other_owners.hpp"

namespace rdma_qos {
namespace {

void find_rdma_cm_obstacles(const std::vector<const Member*>& members, FindingList& findings) {
  if (path_exists("/sys/kernel/config/rdma_cm")) {
    return;
  }
  const bool is_needed = std::ranges::any_of(members, [](const Member* member) {
    return member->desired.tos() || member->desired.roce_mode();
  });
  if (!path_exists("/sys/module/rdma_cm")) {
    findings.push_back({is_needed ? Finding::Level::kError : Finding::Level::kWarning, "rdma_cm",
                        "", "the rdma_cm module is not loaded",
                        "it holds the default ToS and RoCE version, and most storage protocols "
                        "connect through it",
                        "modprobe rdma_cm"});
  } else if (is_needed) {
    findings.push_back({Finding::Level::kError, "configfs", "",
                        "rdma_cm is loaded, but /sys/kernel/config/rdma_cm is not there",
                        "the default ToS and RoCE version can be set only through configfs",
                        "mount -t configfs configfs /sys/kernel/config"});
  }
}

void find_lockdown_obstacle(const std::string& nic, const SettingsReport& reported,
                            FindingList& findings) {
  for (const auto& [condition, counts, settings] : problems_in(reported.rows)) {
    if (counts && condition.cause == Cause::kLockdown) {
      findings.push_back({Finding::Level::kWarning, "lockdown", nic,
                          "kernel lockdown keeps these out of reach: " + join(settings, ", "),
                          "this driver has them only in debugfs, so they keep whatever value the "
                          "firmware gave them",
                          condition.remedy});
    }
  }
}

Finding dcb_owner_finding(const std::string& subject, const Condition& owner) {
  return {Finding::Level::kWarning,
          "dcb_owner",
          subject,
          "the settings may also be written by " + owner.reason,
          "two owners undo each other's work, and each change of PFC can take the link down",
          owner.remedy};
}

void find_pause_beside_pfc(const Member& member, const SettingsReport& reported,
                           FindingList& findings) {
  const std::optional<GlobalPause> pause =
      value_as<GlobalPause>(reported.actual(Setting::kGlobalPause));
  const std::optional<PrioritySet> priorities =
      value_as<PrioritySet>(reported.actual(Setting::kPfc));
  const std::optional<GlobalPause> desired = member.desired.get<GlobalPause>(Setting::kGlobalPause);
  if (!pause || !pause->is_on() || !priorities || priorities->empty()) {
    return;
  }
  findings.push_back(
      {Finding::Level::kWarning, "global_pause", member.nic.name(),
       fmt::format("global pause is {} beside PFC on priority {}", to_string(*pause),
                   to_string(*priorities)),
       "a pause frame stops every priority, which throttles the link without a drop, and many NICs "
       "and switches honour only one of the two",
       desired && desired->is_on() ? "set pfc: off or global_pause: off in the group"
       : desired                   ? "rdma-qosd --once"
                                   : "set global_pause: off in the group"});
}

}  // namespace

FindingList check_obstacles(const CheckContext& host) {
  const std::vector<const Member*> members = managed_members_of(host);
  FindingList findings;
  if (members.empty()) {
    return findings;
  }
  find_rdma_cm_obstacles(members, findings);
  bool sets_any_dcb = false;
  for (const Member* member : members) {
    const SettingsReport& reported = reported_for(host, *member);
    find_lockdown_obstacle(member->nic.name(), reported, findings);
    find_pause_beside_pfc(*member, reported, findings);
    for (const Owner& owner : configured_owners(host.kernel, *member)) {
      findings.push_back(
          dcb_owner_finding(member->nic.name(), {.reason = owner.name, .remedy = owner.remedy}));
    }
    // A profile that keeps DCB has left it to the other owner on purpose.
    const Desired& desired = member->desired;
    if (desired.pfc() || desired.trust() || desired.classes() || desired.has(Setting::kBuffers)) {
      sets_any_dcb = true;
      for (const Condition& owner : reported.other_owners) {
        findings.push_back(dcb_owner_finding(member->nic.name(), owner));
      }
    }
  }
  for (const Owner& owner : sets_any_dcb ? running_owners(host.kernel, {}) : std::vector<Owner>()) {
    findings.push_back(dcb_owner_finding("", {.reason = owner.name, .remedy = owner.remedy}));
  }
  return findings;
}

}  // namespace rdma_qos
