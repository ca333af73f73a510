#pragma once

#include <optional>
#include <string>
#include <utility>

#include "rdma_qos/core/plan.hpp"
#include "rdma_qos/core/result.hpp"

namespace rdma_qos {

/// Why a value could not be read.
struct Gap {
  Condition condition{Status::kUnsupported, "it was not read", ""};
  std::optional<AwaitedPath> awaited;
  bool transient = false;
  /// The device's name changed under the read.
  bool stale = false;
  /// Beyond this host's reach by design, so that it does the verdict no harm.
  bool excused = false;
};

Gap unsupported(std::string reason, std::string remedy = {});
Gap pending(std::string reason, std::string remedy = {});
/// `pending` until a path appears.
Gap awaiting(std::string path, std::string reason, std::string remedy = {});
/// Tells lockdown, a lack of privilege and a firmware error apart.
Gap gap_for(const Error& error);

template <typename T>
using Reading = Result<T, Gap>;

template <typename T>
Reading<T> reading_of(const Result<T>& result) {
  return result ? Reading<T>(*result) : Reading<T>(gap_for(result.error()));
}

/// A number from a file, as a `Priority`, `Dscp` or `Tos`.
template <typename T>
Reading<T> bounded_reading(const Result<std::uint64_t>& number) {
  if (!number) {
    return gap_for(number.error());
  }
  if (const std::optional<T> value = T::from(*number)) {
    return *value;
  }
  return Gap{{Status::kUnreadable,
              "the driver gave " + std::to_string(*number) + ", which is out of range", ""}};
}

}  // namespace rdma_qos
