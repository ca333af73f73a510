#include "rdma_qos/daemon/run.hpp"

#include <systemd/sd-daemon.h>

#include <csignal>

#include "daemon/config_map_watch.hpp"
#include "daemon/daemon.hpp"
#include "daemon/event_loop.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {

ExitCode run_daemon(const std::string& profile_path) {
  // Losing the reader of the log is no reason to stop repairing.
  std::signal(SIGPIPE, SIG_IGN);
  std::optional<Profile> profile = load_and_log(profile_path, false);
  if (!profile) {
    return ExitCode::kBadProfile;
  }
  LinuxKernel kernel;
  Reconciler reconciler(kernel);
  if (!reconciler.state().become_daemon()) {
    log_message(Severity::kError, "another rdma-qosd daemon is already running");
    return ExitCode::kWrong;
  }
  Daemon daemon(reconciler, profile_path, std::move(*profile));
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
  loop.on_udev("infiniband", [&](const std::string& path) {
    daemon.rdma_device_named(path);
    turn();
  });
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
