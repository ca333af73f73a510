#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {

ExitCode once_command(const Options& options, const Profile& profile) {
  LinuxKernel kernel;
  return print_report(run_pass(kernel, profile,
                               {.write = !options.dry_run,
                                .depth = options.verbose ? Depth::kEverything : Depth::kManaged,
                                .now = options.now,
                                .log = send_to_journal}),
                      options);
}

}  // namespace rdma_qos
