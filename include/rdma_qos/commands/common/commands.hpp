#pragma once

#include "rdma_qos/commands/common/options.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

ExitCode run_command(const Options& options);

ExitCode doctor_command(const Options& options, const Profile& profile);
ExitCode probe_command(const Options& options, const Profile& profile);
ExitCode watch_command(const Options& options, const Profile& profile);
ExitCode env_command(const Options& options, const Profile& profile);
ExitCode import_command(const Options& options);
ExitCode capture_command(const Options& options);
ExitCode restore_command(const Options& options);

}  // namespace rdma_qos
