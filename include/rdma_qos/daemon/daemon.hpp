#pragma once

#include <string>

#include "rdma_qos/base/exit_code.hpp"
#include "rdma_qos/base/log.hpp"

namespace rdma_qos {

/// Keeps the host as the profile wants it until SIGTERM or SIGINT. SIGHUP reloads the profile.
ExitCode run_daemon(const std::string& profile_path, const Log& log);

}  // namespace rdma_qos
