#include "rdma_qos/model/qos.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

std::vector<Priority> PrioritySet::members() const {
  std::vector<Priority> members;
  for (const Priority priority : Priority::all()) {
    if (contains(priority)) {
      members.push_back(priority);
    }
  }
  return members;
}

PrioritySet priorities_at(const std::array<std::uint8_t, Priority::kCount>& table,
                          std::size_t index) {
  PrioritySet priorities;
  for (const Priority priority : Priority::all()) {
    if (table[priority.value()] == index) {
      priorities.insert(priority);
    }
  }
  return priorities;
}

std::string to_string(PrioritySet priorities) {
  if (priorities.empty()) {
    return "none";
  }
  return priorities == PrioritySet::all() ? "0-7"
                                          : join(priorities.members(), ",", &Priority::value);
}

DscpMap DscpRules::listed() const {
  DscpMap map;
  map.fill(others);
  for (const auto& [dscp, priority] : pairs) {
    map[dscp.value()] = priority;
  }
  return map;
}

DscpMap DscpRules::whole() const {
  DscpMap map;
  std::ranges::transform(Dscp::all(), map.begin(), [&](Dscp dscp) { return priority_of(dscp); });
  return map;
}

}  // namespace rdma_qos
