#pragma once

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/reconcile/state_directory.hpp"

namespace rdma_qos {

/// What a job that starts now has to send in.
struct JobClass {
  Tos tos;
  /// Only where the VLAN tag decides the priority.
  std::optional<Priority> service_level;
  /// The ports that protect another class, and not this one.
  std::vector<std::string> lossy_ports;
};

/// The group's own class, unless more of its ports protect another, as while a change is held. It
/// goes by their last visits, and so costs no firmware command. Empty for `rdma: keep`.
std::optional<JobClass> class_for_jobs(const Group& group, const std::vector<Member>& members,
                                       const StateDirectory& state);

}  // namespace rdma_qos
