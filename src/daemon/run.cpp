#include "rdma_qos/daemon/run.hpp"

#include <systemd/sd-daemon.h>

#include <csignal>

#include "daemon/config_map_watch.hpp"
#include "daemon/daemon.hpp"
#include "daemon/event_loop.hpp"
#include "rdma_qos/base/signals.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {

ExitCode run_daemon(const std::string& profile_path, bool falls_back) {
  // Losing the reader of the log is no reason to stop repairing.
  std::signal(SIGPIPE, SIG_IGN);
  // Before the status file says that a reload may be asked for.
  block_signals({SIGHUP});
  DaemonLock lock;
  const bool is_only_daemon = lock.take(kRunDirectory);
  const LastGood last_good(falls_back ? "/var/lib/rdma-qosd/last-good.yaml" : "", kRunDirectory);
  ProfileSource source(profile_path, is_only_daemon ? last_good : LastGood());
  std::optional<Profile> profile = source.load_at_start();
  if (!profile) {
    return ExitCode::kBadProfile;
  }
  if (!is_only_daemon) {
    log_message(Severity::kError, "another rdma-qosd daemon is already running");
    return ExitCode::kWrong;
  }
  LinuxKernel kernel;
  Daemon daemon(kernel, std::move(source), std::move(*profile));
  ConfigMapWatch config_map(profile_path);
  EventLoop loop;
  const auto turn = [&] { loop.set_timer(daemon.turn()); };
  const auto reload = [&] {
    daemon.reload();
    turn();
  };
  loop.on_signal(SIGTERM, [&] { loop.stop(); });
  loop.on_signal(SIGINT, [&] { loop.stop(); });
  loop.on_signal(SIGHUP, reload);
  // Before the first scan, so that nothing happens unseen between the two.
  for (const int descriptor : kernel.subscribe()) {
    loop.on_readable(descriptor, turn);
  }
  loop.on_timer(turn);
  if (const std::optional<int> descriptor = config_map.descriptor()) {
    loop.on_readable(*descriptor, [&] {
      if (config_map.was_swapped()) {
        reload();
      }
    });
  }
  loop.run();
  sd_notify(0, "STOPPING=1");
  return ExitCode::kOk;
}

}  // namespace rdma_qos
