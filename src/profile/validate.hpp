#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rdma_qos/profile/diagnostics.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos::profile_detail {

/// A group, and where its parts are in the file.
struct LocatedGroup {
  Group group;
  /// Those of the file that has the group.
  Diagnostics* diagnostics = nullptr;
  Position position;
  std::map<std::string, Position> keys;
  /// The keys whose values had errors. No conclusion is drawn from them.
  std::set<std::string> broken;
};

/// Checks the rules that span several keys or groups.
void validate(const std::vector<LocatedGroup>& groups);

}  // namespace rdma_qos::profile_detail
