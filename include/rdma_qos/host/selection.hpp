#pragma once

#include <map>
#include <string>
#include <vector>

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/host/topology.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

/// Finds the NICs that a profile's selectors stand for.
class NicIndex {
 public:
  explicit NicIndex(const Topology& topology);

  /// Positions in `Topology::nics`, unfit NICs and VFs included.
  std::vector<std::size_t> matches(const Selector& selector) const;
  /// Every name and address that stands for some NIC.
  std::vector<std::string> names() const;

 private:
  const Topology& topology_;
  std::multimap<std::string, std::size_t> by_name_;
};

/// The bonds and VLANs above a NIC that the selectors name, and those beneath them, lowest first.
std::vector<Link> uppers_named_by(const std::vector<Selector>& selectors, const Nic& nic);

/// The `id` of each NIC that a selector from the command line stands for. A name that no NIC
/// has may be a group's.
std::set<std::string> ids_matching(const Selector& selector, const Topology& topology,
                                   const Assignment& assignment);

bool has_member_among(const Assignment& assignment, const std::set<std::string>& ids);

/// Says which selectors from the command line stand for no port of a group; empty if all do.
std::string faults_in_names(const std::vector<Selector>& selectors, const HostSnapshot& host);

}  // namespace rdma_qos
