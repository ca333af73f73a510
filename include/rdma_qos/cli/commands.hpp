#pragma once

#include "rdma_qos/cli/options.hpp"

namespace rdma_qos {

ExitCode run_command(const Options& options);

}  // namespace rdma_qos
