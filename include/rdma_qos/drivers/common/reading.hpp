#pragma once

#include <optional>
#include <string>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {

/// Why a value could not be read.
struct ReadError {
  Condition condition{Status::kUnsupported, "it was not read", ""};
  std::optional<AwaitedPath> awaited;
  bool transient = false;
  /// The device's name changed under the read.
  bool stale = false;
  /// Beyond this host's reach by design, so that it does the verdict no harm.
  bool excused = false;
};

ReadError unsupported(std::string reason, std::string remedy = {});
ReadError pending(std::string reason, std::string remedy = {});
/// `pending` until a path appears.
ReadError awaiting(std::string path, std::string reason, std::string remedy = {});
/// Tells lockdown, a lack of privilege and a firmware error apart.
ReadError read_error_of(const Error& error);

template <typename T>
using Reading = Result<T, ReadError>;

template <typename T>
Reading<T> reading_of(const Result<T>& result) {
  return result ? Reading<T>(*result) : Reading<T>(read_error_of(result.error()));
}

/// A number from a file, as a `Priority`, `Dscp` or `Tos`.
template <typename T>
Reading<T> bounded_reading(const Result<std::uint64_t>& number) {
  if (!number) {
    return read_error_of(number.error());
  }
  if (const std::optional<T> value = T::from(*number)) {
    return *value;
  }
  return ReadError{{Status::kUnreadable,
                    "the driver gave " + std::to_string(*number) + ", which is out of range", ""}};
}

}  // namespace rdma_qos
