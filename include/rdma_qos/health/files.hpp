#pragma once

#include "rdma_qos/health/monitor.hpp"

namespace rdma_qos {

// The daemon's two files on health, in its state directory. Any user can read them.

struct HealthStatus {
  Health health;
  /// A daemon that has not renewed it by then is stuck.
  Time fresh_until;
};

/// Where there is no room, the old verdict is removed, so that --health cannot report it.
bool publish(const HealthStatus& status, const std::string& directory);
/// The last one, whether or not its daemon still runs. Empty if the file is damaged.
std::optional<HealthStatus> load_health_status(const std::string& directory);

void save_health_memory(const HealthMemory& memory, const std::string& directory);
/// Empty if the file is damaged.
HealthMemory load_health_memory(const std::string& directory);

}  // namespace rdma_qos
