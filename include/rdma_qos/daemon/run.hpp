#pragma once

#include <string>

#include "rdma_qos/base/exit_code.hpp"

namespace rdma_qos {

/// Keeps the host as the profile wants it until SIGTERM or SIGINT. SIGHUP reloads the profile.
ExitCode run_daemon(const std::string& profile_path);

}  // namespace rdma_qos
