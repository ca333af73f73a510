#pragma once

#include <optional>
#include <string>

#include "rdma_qos/base/clock.hpp"

namespace rdma_qos {

/// What the daemon tells other processes, in a file beside its lock.
struct DaemonStatus {
  /// Absolute.
  std::string profile_path;
  /// The profile in force, which the file at that path may no longer have.
  std::string profile_digest;
  std::string profile_yaml;
  /// When the last reload began that has been applied or held on every device.
  Time reloaded;
};

/// Where there is no room, the old status is removed, so that nobody believes it.
bool publish(const DaemonStatus& status, const std::string& directory);
void withdraw_daemon_status(const std::string& directory);

/// Empty if no daemon is running, or it could not say.
std::optional<DaemonStatus> read_daemon_status(const std::string& directory);

}  // namespace rdma_qos
