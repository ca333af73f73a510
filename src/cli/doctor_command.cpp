#include "rdma_qos/cli/commands.hpp"

namespace rdma_qos {

ExitCode doctor_command(const Options& /*options*/, const Profile& /*profile*/) {
  return ExitCode::kUnknown;
}

}  // namespace rdma_qos
