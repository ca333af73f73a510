#include <map>

#include <fmt/format.h>

#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {
namespace {

void add_bond_peer(Member& member, const Member& peer) {
  member.bond_peers.push_back(peer.nic.id);
  if (member.desired.has(Setting::kMtu)) {
    member.mtu_peers.push_back(peer.nic.link.value().index);
    if (peer.desired.value(Setting::kMtu) != member.desired.value(Setting::kMtu)) {
      member.mtu_conflict = peer.nic.name();
    }
  }
}

bool agree_on_rdma_device(const Desired& left, const Desired& right) {
  return std::ranges::all_of(settings_in({Scope::kRdmaDevice}), [&](Setting setting) {
    return !left.has(setting) || !right.has(setting) || left.value(setting) == right.value(setting);
  });
}

std::string lossy_warning(const Member& vf, const Member& pf) {
  if (!vf.desired.rdma || !pf.desired.dscp_map() || !pf.desired.pfc()) {
    return {};
  }
  const Dscp dscp = vf.desired.rdma->dscp;
  const Priority priority = pf.desired.dscp_map().value().priority_of(dscp);
  if (pf.desired.pfc().value().contains(priority)) {
    return {};
  }
  return fmt::format(
      "DSCP {} is not lossless on its PF {}, which puts it on priority {} and has PFC on {}",
      dscp.value(), pf.nic.name(), priority.value(), to_string(pf.desired.pfc().value()));
}

void add_sharers(Member& member, const std::vector<Member*>& sharers) {
  for (const Member* other : sharers) {
    if (other != &member) {
      member.other_ports.push_back(other->nic.id);
    }
    if (!agree_on_rdma_device(member.desired, other->desired)) {
      member.rdma_conflict =
          fmt::format("{} is shared with {}, whose group {} wants other values",
                      member.nic.rdma.value().device, other->nic.name(), other->group);
    }
  }
}

}  // namespace

void relate_members(std::vector<Member>& members) {
  std::map<std::string, Member*> by_id;
  std::map<std::pair<std::string, unsigned>, std::vector<Member*>> by_rdma_port;
  std::map<int, std::vector<Member*>> by_bond;
  for (Member& member : members) {
    by_id[member.nic.id] = &member;
    if (member.nic.rdma) {
      by_rdma_port[{member.nic.rdma->device, member.nic.rdma->port}].push_back(&member);
    }
    if (member.nic.bond != 0) {
      by_bond[member.nic.bond].push_back(&member);
    }
  }
  for (Member& member : members) {
    if (const auto parent = by_id.find(member.nic.parent_id);
        parent != by_id.end() && parent->second->group != member.group) {
      member.warning = lossy_warning(member, *parent->second);
    }
    if (by_id.contains(member.nic.parent_id)) {
      member.other_ports.push_back(member.nic.parent_id);
    }
    for (const Member* peer : by_bond[member.nic.bond]) {
      if (peer != &member) {
        add_bond_peer(member, *peer);
      }
    }
    if (const std::optional<RdmaPort>& rdma = member.nic.rdma) {
      add_sharers(member, by_rdma_port[{rdma->device, rdma->port}]);
    }
  }
}

bool only_inherits(const Member& member, const Assignment& assignment) {
  return std::ranges::any_of(assignment.members, [&](const Member& port) {
    return port.nic.id == member.nic.parent_id && port.group == member.group;
  });
}

}  // namespace rdma_qos
