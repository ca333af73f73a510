#pragma once

#include <string>

#include "rdma_qos/base/exit_code.hpp"

namespace rdma_qos {

/// Keeps the host as the profile wants it until SIGTERM or SIGINT. SIGHUP reloads the profile.
/// With `falls_back`, it keeps the last good profile, and starts on that if the file is bad.
ExitCode run_daemon(const std::string& profile_path, bool falls_back);

}  // namespace rdma_qos
