#include <unistd.h>

#include <cerrno>

#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {

ExitCode restore_command(const Options& options) {
  LinuxKernel kernel;
  // Holding the daemon's lock also keeps one from starting halfway.
  DaemonLock lock;
  if (!options.dry_run && !lock.take(kRunDirectory)) {
    return fail(ExitCode::kWrong,
                "the daemon is running, and would undo this; first systemctl stop rdma-qosd");
  }

  // Only its disruptive_changes counts, and a bad file leaves the careful default.
  const Profile profile =
      load_profile(options.profile_path, dcqcn_tables()).profile.value_or(Profile{});
  Result<Report> report = run_pass(kernel, profile,
                                   {.write = !options.dry_run,
                                    .restore = true,
                                    .only = options.nics,
                                    .now = options.now,
                                    .log = send_to_journal});
  const bool can_save = options.dry_run || ::access(kRunDirectory, W_OK) == 0;
  if (report && report->nics.empty() && report->host.rows.empty() && !can_save) {
    return fail(ExitCode::kUnknown,
                system_error(errno, kRunDirectory).message +
                    "; no earlier values are there, and none could have been saved");
  }
  if (report) {
    report->daemon_running = options.dry_run ? report->daemon_running : false;
    if (report->nics.empty() && report->host.rows.empty() && !options.json) {
      if (!options.quiet) {
        fmt::print("Nothing has been changed {}since boot, or since the last --restore.\n",
                   options.nics.empty() ? "" : "there ");
      }
      return ExitCode::kOk;
    }
  }
  Options without_profile = options;
  without_profile.profile_path.clear();
  return print_report(report, without_profile);
}

}  // namespace rdma_qos
