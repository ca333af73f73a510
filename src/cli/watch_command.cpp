#include "rdma_qos/cli/commands.hpp"
#include "rdma_qos/cli/reporting.hpp"

namespace rdma_qos {

ExitCode watch_command(const Options& /*options*/, const Profile& /*profile*/) {
  say("--watch is not implemented");
  return ExitCode::kUsage;
}

}  // namespace rdma_qos
