#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/output/report.hpp"
#include "rdma_qos/reconcile/daemon_status.hpp"
#include "rdma_qos/reconcile/online.hpp"

namespace rdma_qos {

/// It only delays, and succeeds whatever it finds: to judge the ports is the work of --wait.
ExitCode online_command(const Options& /*options*/) {
  const std::optional<DaemonStatus> daemon = read_daemon_status(kRunDirectory);
  const std::optional<Profile> profile =
      daemon ? parse_saved_profile(daemon->profile_yaml, dcqcn_tables()) : std::nullopt;
  if (!profile) {
    log_message(Severity::kInfo, "the daemon is not running, so there is nothing to wait for");
    return ExitCode::kOk;
  }
  LinuxKernel kernel;
  const Result<Report> report = wait_until_online(kernel, *profile);
  log_message(Severity::kInfo, report ? summary(*report) : report.error().message);
  return ExitCode::kOk;
}

}  // namespace rdma_qos
