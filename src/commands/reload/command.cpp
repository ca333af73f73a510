#include <cerrno>
#include <csignal>
#include <limits>
#include <thread>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/reconcile/daemon_status.hpp"

namespace rdma_qos {

/// A signal can neither report a bad profile nor say when a good one has been applied.
ExitCode reload_command(const Options& options) {
  const std::uint64_t number = parse_unsigned(options.operand.value_or("")).value_or(0);
  if (number == 0 || number > std::numeric_limits<pid_t>::max()) {
    return fail(ExitCode::kUsage, "--reload takes the daemon's process id");
  }
  const auto process = static_cast<pid_t>(number);
  std::optional<DaemonStatus> daemon = read_daemon_status(kRunDirectory);
  const LoadedProfile loaded =
      load_profile(daemon ? daemon->profile_path : options.profile_path, dcqcn_tables());
  print_diagnostics(loaded, options);
  const Time asked = Clock::now();
  // After the first, each signal only asks whether the daemon is still there.
  for (int signal = SIGHUP; ::kill(process, signal) == 0; signal = 0) {
    if (!loaded.profile) {
      return ExitCode::kBadProfile;
    }
    if (!daemon) {
      log_message(Severity::kWarning,
                  "the daemon was told to reload, but cannot say when it has done so");
    }
    if (!daemon || daemon->reloaded >= asked) {
      return ExitCode::kOk;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    daemon = read_daemon_status(kRunDirectory);
  }
  return fail(ExitCode::kWrong, system_error(errno, fmt::format("process {}", process)).message);
}

}  // namespace rdma_qos
