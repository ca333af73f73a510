// The part of the monitor that judges what is not there.
#include "health/checks.hpp"
#include "rdma_qos/health/monitor.hpp"

namespace rdma_qos {

bool HealthMonitor::is_in_pod(const Nic& nic) const {
  return !nic.link && !nic.function.pci.empty() &&
         kernel_.exists(fmt::format("/sys/bus/pci/devices/{}/net", nic.function.pci));
}

void HealthMonitor::find_lacking(const Profile& profile, const HostSnapshot& host) {
  const Topology& topology = host.topology;
  Topology vanished;
  // The host as it would be if its pods gave their interfaces back.
  Topology whole;
  std::erase_if(memory_, [&](const auto& entry) {
    const auto& [id, memory] = entry;
    const auto now = std::ranges::find(topology.nics, id, &Nic::id);
    const bool is_there = now != topology.nics.end();
    if (follows(id) || (is_there && now->link && now->rdma)) {
      return !follows(id);
    }
    if ((!is_there || !now->link) && is_in_pod({.function = memory.nic.function})) {
      whole.nics.emplace_back(memory.nic).id = id;
      // No glob takes a VF.
      whole.nics.back().function.parent_path = memory.nic.id.empty() ? "its port" : "";
      return false;
    }
    if (!memory.nic.id.empty() && !topology.unreadable.contains(memory.nic.name())) {
      vanished.nics.push_back(memory.nic);
    }
    return memory.nic.id.empty();
  });
  std::optional<Assignment> with_pods;
  if (!whole.nics.empty()) {
    for (const Nic& nic : topology.nics) {
      if (!contains(whole.nics, nic.id, &Nic::id)) {
        whole.nics.push_back(nic);
      }
    }
    whole.uppers = topology.uppers;
    whole.unreadable = topology.unreadable;
    with_pods = assign(whole, profile);
  }
  const Assignment& assignment = with_pods ? *with_pods : host.assignment;
  lacking_ = {};
  const auto add = [&](PortHealth port, HealthFinding finding) {
    const auto group = std::ranges::find(profile.groups, port.group, &Group::name);
    if (group == profile.groups.end() || !group->ignores(finding.check)) {
      finding.nic = port.name;
      port.checked = {finding.check};
      lacking_.add(finding);
    }
    if (!port.name.empty()) {
      lacking_.ports.push_back(port);
    }
  };
  for (const Member& ghost :
       vanished.nics.empty() ? std::vector<Member>() : assign(vanished, profile).members) {
    if (ghost.is_in_group()) {
      add(identity_of(ghost.nic, ghost.group),
          fails_if(true, HealthCheck::kLink, "it has vanished since boot"));
    }
  }
  for (const NicReport& absent : assignment.absent) {
    const PortHealth port{.name = absent.name,
                          .group = absent.group,
                          .selectors = {absent.name, absent.group, "all"}};
    const bool is_said = std::ranges::any_of(lacking_.ports, [&](const PortHealth& other) {
      return contains(other.selectors, absent.name);
    });
    if (absent.status() == Status::kUnreadable) {
      add(port, judge_settings({}, absent, is_observing_));
    } else if (absent.counts && absent.status() == Status::kMissing && !is_said) {
      add(port, fails_if(true, HealthCheck::kLink, "it is missing"));
    }
  }
  for (const auto& [group, condition] : assignment.problems) {
    add({.group = group}, {.check = HealthCheck::kProfile,
                           .level = HealthLevel::kFail,
                           .reason = fmt::format("group {}: {}", group, condition.reason),
                           .group = group});
  }
  if (ports_.empty() && !with_pods && !assignment.members.empty() &&
      !ignored_.contains(HealthCheck::kProfile)) {
    add({}, fails_if(true, HealthCheck::kProfile, "the profile manages none of the RoCE ports"));
  }
}

}  // namespace rdma_qos
