#include <fmt/format.h>

#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/reconcile/pass.hpp"

namespace rdma_qos {

ExitCode restore_command(const Options& options) {
  LinuxKernel kernel;
  Reconciler reconciler(kernel);
  // Holding the daemon's lock also keeps one from starting halfway.
  if (!options.dry_run && !reconciler.state().become_daemon()) {
    return fail(ExitCode::kWrong,
                "the daemon is running, and would undo this; first systemctl stop rdma-qosd");
  }

  Result<Report> report = run_pass(reconciler, {},
                                   {.write = !options.dry_run,
                                    .restore = true,
                                    .only = options.nics,
                                    .on_visit = journal_changes(Trigger::kRestore)});
  if (report) {
    report->daemon_running = options.dry_run ? report->daemon_running : false;

    if (report->nics.empty() && report->host.rows.empty() && !options.json) {
      fmt::print("{}", options.quiet
                           ? ""
                           : "Nothing has been changed since boot, or since the last --restore.\n");
      return ExitCode::kOk;
    }
  }
  return print_report(report, options);
}

}  // namespace rdma_qos
