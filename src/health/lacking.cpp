// The part of the monitor that judges what is not there.
#include "health/checks.hpp"
#include "rdma_qos/health/monitor.hpp"

namespace rdma_qos {
namespace {

struct Absentees {
  Topology vanished;
  std::vector<Nic> in_pods;
};

/// Forgets the ports that are there and no longer followed, and the VFs that are gone.
Absentees sort_out(HealthMemory& memories, const Topology& topology,
                   const std::function<bool(const std::string&)>& follows,
                   const std::function<bool(const Nic&)>& is_in_pod) {
  Absentees absent;
  std::erase_if(memories, [&](const auto& entry) {
    const auto& [id, memory] = entry;
    const auto now = std::ranges::find(topology.nics, id, &Nic::id);
    const bool has_link = now != topology.nics.end() && now->link;
    const bool is_vf = memory.nic.id.empty();
    if (follows(id) || (has_link && now->rdma)) {
      return !follows(id);
    }
    if (!has_link && is_in_pod(memory.nic)) {
      absent.in_pods.emplace_back(memory.nic).id = id;
      // No glob takes a VF.
      absent.in_pods.back().function.parent_path = is_vf ? "its port" : "";
      return false;
    }
    if (!is_vf && !topology.unreadable.contains(memory.nic.name())) {
      absent.vanished.nics.push_back(memory.nic);
    }
    return is_vf;
  });
  return absent;
}

/// The host as it would be if its pods gave their interfaces back.
Topology given_back(const std::vector<Nic>& in_pods, Topology topology) {
  std::erase_if(topology.nics, [&](const Nic& nic) { return contains(in_pods, nic.id, &Nic::id); });
  append(topology.nics, in_pods);
  return topology;
}

}  // namespace

bool HealthMonitor::is_in_pod(const Nic& nic) const {
  return !nic.link && !nic.function.pci.empty() &&
         kernel_.exists(fmt::format("/sys/bus/pci/devices/{}/net", nic.function.pci));
}

void HealthMonitor::find_lacking(const Profile& profile, const HostSnapshot& host) {
  const auto [vanished, in_pods] = sort_out(
      memory_, host.topology, [&](const std::string& id) { return follows(id); },
      [&](const Nic& nic) { return is_in_pod({.function = nic.function}); });
  const std::optional<Assignment> with_pods =
      in_pods.empty() ? std::nullopt
                      : std::optional(assign(given_back(in_pods, host.topology), profile));
  const Assignment& assignment = with_pods ? *with_pods : host.assignment;
  lacking_ = {};
  std::set<std::string> said;
  const auto add = [&](PortHealth port, HealthFinding finding) {
    const auto group = std::ranges::find(profile.groups, port.group, &Group::name);
    if (group == profile.groups.end() || !group->ignores(finding.check)) {
      finding.nic = port.name;
      port.checked = {finding.check};
      lacking_.add(finding);
    }
    if (!port.name.empty()) {
      lacking_.ports.push_back(port);
      said.insert(port.selectors.begin(), port.selectors.end());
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
    if (absent.status() == Status::kUnreadable) {
      add(port, judge_settings({}, absent, is_observing_));
    } else if (absent.counts && absent.status() == Status::kMissing &&
               !said.contains(absent.name)) {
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
