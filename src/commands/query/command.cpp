#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/reconcile/pass.hpp"

namespace rdma_qos {

/// With --wait, it asks again until all is in sync.
ExitCode query_command(const Options& options, const Profile& profile) {
  constexpr Duration kWaitInterval = std::chrono::milliseconds(250);
  LinuxKernel kernel;
  Reconciler reconciler(kernel);
  const Time deadline = kernel.now() + options.wait.value_or(std::chrono::seconds(0));
  while (true) {
    const Result<Report> report =
        run_pass(reconciler, profile, {.depth = Depth::kEverything, .only = options.nics});
    if ((report && verdict_of(*report) == Verdict::kInSync) || kernel.now() >= deadline) {
      return print_report(report, options);
    }
    kernel.sleep(kWaitInterval);
    kernel.forget_devices();
  }
}

}  // namespace rdma_qos
