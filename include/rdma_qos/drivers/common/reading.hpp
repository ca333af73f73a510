#pragma once

#include <optional>
#include <string>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/host/nic.hpp"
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

inline ReadError unsupported(const std::string& reason, const std::string& remedy = {}) {
  return {{Status::kUnsupported, reason, remedy}};
}

inline ReadError pending(const std::string& reason, const std::string& remedy = {}) {
  return {{Status::kPending, reason, remedy}};
}

/// `pending` until a path appears.
inline ReadError awaiting(const std::string& path, const std::string& reason,
                          const std::string& remedy = {}) {
  return {{Status::kPending, reason, remedy}, AwaitedPath{path}};
}

/// `unsupported`, unless a path appears soon after the device.
inline ReadError unsupported_without(const std::string& path, const std::string& reason,
                                     const std::string& remedy) {
  return {{Status::kUnsupported, reason, remedy}, AwaitedPath{path, false}};
}

/// Marks an error as beyond this host's reach by design.
ReadError excused(ReadError error);
/// Tells lockdown, a lack of privilege and a firmware error apart.
ReadError read_error_of(Kernel& kernel, const Error& error);
ReadError no_rdma_device();

template <typename T>
using Reading = Result<T, ReadError>;

template <typename T>
Reading<T> reading_of(Kernel& kernel, const Result<T>& result) {
  return result ? Reading<T>(*result) : Reading<T>(read_error_of(kernel, result.error()));
}

/// A number from a file, as a value of the setting.
Reading<Value> setting_reading(Setting setting, const Reading<std::uint64_t>& number);

inline constexpr const char* kDebugfs = "/sys/kernel/debug";

/// Why a directory that an RDMA driver makes in debugfs cannot be used; empty if it can.
/// `if_absent` is the answer when everything is in place and the directory is not.
std::optional<ReadError> debugfs_error(Kernel& kernel, const std::string& directory, const Nic& nic,
                                       ReadError if_absent);

}  // namespace rdma_qos
