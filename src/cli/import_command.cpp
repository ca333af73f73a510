#include "rdma_qos/cli/commands.hpp"
#include "rdma_qos/cli/reporting.hpp"

namespace rdma_qos {

ExitCode import_command(const Options& /*options*/) {
  say("--import is not implemented");
  return ExitCode::kUsage;
}

}  // namespace rdma_qos
