#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "rdma_qos/model/tuning.hpp"

namespace rdma_qos {

/// The desired or actual value of any setting. `std::monostate` is "not known".
using Value = std::variant<std::monostate, bool, std::uint64_t, std::string, Priority, Dscp, Tos,
                           PrioritySet, PrioritySwitches, DscpMap, Trust, RoceMode,
                           std::vector<Buffer>, TrafficClasses, DcqcnValues, StormTimeout>;

inline bool is_known(const Value& value) {
  return !std::holds_alternative<std::monostate>(value);
}

/// Short and on one line, for tables and the journal.
std::string to_string(const Value& value);

}  // namespace rdma_qos
