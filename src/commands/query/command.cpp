#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/reconcile/pass.hpp"

namespace rdma_qos {

/// With --wait, it asks again until all is in sync.
ExitCode query_command(const Options& options, const Profile& profile) {
  LinuxKernel kernel;
  Reconciler reconciler(kernel);
  // --wait 0 asks once, however long that takes.
  const std::chrono::seconds limit =
      options.wait.value_or(options.timeout.value_or(std::chrono::seconds(0)));
  const bool has_limit = limit.count() > 0;
  return print_report(run_pass(reconciler, profile,
                               {.depth = Depth::kEverything,
                                .only = options.nics,
                                .deadline = has_limit ? kernel.now() + limit : kNever,
                                .until_in_sync = has_limit && options.wait}),
                      options);
}

}  // namespace rdma_qos
