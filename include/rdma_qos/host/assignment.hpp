#pragma once

#include <string>
#include <vector>

#include "rdma_qos/host/topology.hpp"
#include "rdma_qos/model/report.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

inline constexpr const char* kHostId = "host";

/// A NIC with what the profile wants of it.
struct Member {
  Nic nic;
  /// Empty for a RoCE port in no group.
  std::string group;
  Desired desired;
  DisruptiveChanges disruptive_changes = DisruptiveChanges::kWhenIdle;
  HealthLimits health;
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
  /// The `id` of each other port that it sends through: a VF's PF, or the rest of a RoCE LAG.
  std::vector<std::string> other_ports;

  /// The bonds and VLANs up to those that it names, lowest first.
  std::vector<Link> named_uppers;
  /// Where the group has an MTU: the interface index of each other member of its bond.
  std::vector<int> mtu_peers;
  /// A member of its bond for which the profile does not want the same MTU.
  std::string mtu_conflict;

  bool is_host() const { return nic.id == kHostId; }
  bool is_in_group() const { return condition.status != Status::kUnmanaged; }
  bool is_managed() const { return condition.status == Status::kOk; }
  bool is_being_named() const { return condition.status == Status::kPending; }
  bool operator==(const Member&) const = default;
};

struct Assignment {
  std::vector<Member> members;
  /// The settings that belong to no NIC, which so need no code of their own.
  Member host{.nic = {.id = kHostId}};
  /// Named in the profile, but not there to be configured.
  std::vector<NicReport> absent;
  std::vector<GroupProblem> problems;
  /// A group would take a port that has no RDMA device yet, though its driver makes them.
  bool awaits_rdma_device = false;
};

/// Fills in what each member has to know of the others: its PF, its bond, a shared RDMA device.
void relate_members(std::vector<Member>& members);

/// Whether it is a VF that only has its port's group.
bool only_inherits(const Member& member, const Assignment& assignment);

Assignment assign(const Topology& topology, const Profile& profile);

/// The host as one scan found it.
struct HostSnapshot {
  Topology topology;
  Assignment assignment;
};

}  // namespace rdma_qos
