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
  if (priorities == PrioritySet::all()) {
    return "0-7";
  }
  std::vector<std::string> numbers;
  for (const Priority priority : priorities.members()) {
    numbers.push_back(std::to_string(priority.value()));
  }
  return join(numbers, ",");
}

std::string to_string(Trust trust) {
  return trust == Trust::kDscp ? "dscp" : "pcp";
}

std::string to_string(RoceMode mode) {
  return mode == RoceMode::kV2 ? "v2" : "v1";
}

}  // namespace rdma_qos
