#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "rdma_qos/model/dcb.hpp"
#include "rdma_qos/model/tuning.hpp"

namespace rdma_qos {

/// The desired or actual value of any setting. `std::monostate` is "not known".
using Value =
    std::variant<std::monostate, bool, std::uint64_t, std::string, Priority, Dscp, Tos, PrioritySet,
                 PrioritySwitches, DscpMap, Trust, RoceMode, std::vector<Buffer>, TrafficClasses,
                 DcqcnValues, StormTimeout, DscpRules, DcqcnByDriver, GlobalPause, DcbxMode>;

inline bool is_known(const Value& value) {
  return !std::holds_alternative<std::monostate>(value);
}

/// Short and on one line. Saved files and the journal's fields hold it, so it must not change.
std::string to_string(const Value& value);
/// For sentences: the same, but for a DSCP map.
std::string in_words(const Value& value);

template <typename T>
std::optional<T> value_as(const Value& value) {
  const T* const typed = std::get_if<T>(&value);
  return typed != nullptr ? std::optional(*typed) : std::nullopt;
}

/// For `std::visit`, with a lambda for each type.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

template <typename T>
concept BoundedNumber = requires { T::kCount; };

}  // namespace rdma_qos
