#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/reconcile/pass.hpp"

namespace rdma_qos {

ExitCode once_command(const Options& options, const Profile& profile) {
  LinuxKernel kernel;
  Reconciler reconciler(kernel);
  const Result<Report> report =
      run_pass(reconciler, profile,
               with_journal({.write = !options.dry_run,
                             .depth = options.verbose ? Depth::kEverything : Depth::kManaged,
                             .now = options.now},
                            Trigger::kOnce));
  reconciler.state().flush();
  if (const std::string error = reconciler.state().error(); !error.empty()) {
    log_message(Severity::kError, error);
  }
  return print_report(report, options);
}

}  // namespace rdma_qos
