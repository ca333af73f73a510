#include "rdma_qos/cli/commands.hpp"

namespace rdma_qos {

ExitCode probe_command(const Options& /*options*/, const Profile& /*profile*/) {
  return ExitCode::kUnknown;
}

}  // namespace rdma_qos
