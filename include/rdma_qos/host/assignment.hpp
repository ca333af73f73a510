#pragma once

#include <string>
#include <vector>

#include "rdma_qos/host/topology.hpp"
#include "rdma_qos/model/report.hpp"
#include "rdma_qos/profile/targets.hpp"

namespace rdma_qos {

/// A NIC with what the profile wants of it.
struct Member {
  Nic nic;
  /// Empty for a RoCE port in no group.
  std::string group;
  Targets targets;
  /// The name of a VF's PF.
  std::string parent;
  /// Unless this is `ok`, the NIC must not be written to.
  Condition condition;
  /// Why the RDMA device, which it shares with another port, must not be written to.
  std::string rdma_conflict;
  /// For a VF named in its own right: what its PF would not carry without loss.
  std::string warning;
  /// The `id` of each other member of its bond.
  std::vector<std::string> bond_peers;

  /// The bonds and VLANs up to those that it names, lowest first.
  std::vector<Link> named_uppers;
  /// Where the group has an MTU: the interface index of each other member of its bond.
  std::vector<int> mtu_peers;
  /// A member of its bond for which the profile does not want the same MTU.
  std::string mtu_conflict;

  bool is_managed() const { return condition.status == Status::kOk; }
  bool operator==(const Member&) const = default;
};

struct Assignment {
  std::vector<Member> members;
  /// Named in the profile, but not there to be configured.
  std::vector<NicReport> absent;
  std::vector<GroupProblem> problems;
};

Assignment assign(const Topology& topology, const Profile& profile);

}  // namespace rdma_qos
