#include "rdma_qos/daemon/run.hpp"

#include <malloc.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <systemd/sd-daemon.h>

#include "daemon/config_map_watch.hpp"
#include "daemon/daemon.hpp"
#include "rdma_qos/base/signals.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/profile/load.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {
namespace {

/// Gives the daemon a turn whenever one is due or an event comes, until a signal ends it.
void serve(Daemon& daemon, const std::vector<int>& events, ConfigMapWatch config_map) {
  using namespace std::chrono;
  const sigset_t wanted = block_signals({SIGHUP, SIGINT, SIGTERM});
  const Descriptor signals(::signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC));
  require(signals ? 0 : -errno, "watching signals");
  std::vector<pollfd> sources = transformed(events, [](int each) { return pollfd{each, POLLIN}; });
  sources.push_back({signals.get(), POLLIN});
  std::uint64_t limit = 0;
  const Duration watchdog = sd_watchdog_enabled(0, &limit) > 0 ? microseconds(limit) : hours(24);
  for (Time fed = Clock::now();;) {
    signalfd_siginfo signal{};
    if (::read(signals.get(), &signal, sizeof signal) > 0 && signal.ssi_signo != SIGHUP) {
      return;
    }
    if (config_map.was_swapped(Clock::now()) || signal.ssi_signo == SIGHUP) {
      daemon.reload();
    }
    if (Clock::now() - fed >= watchdog / 4) {
      sd_notify(0, "WATCHDOG=1");
      fed = Clock::now();
    }
    const Time next = std::min({daemon.turn(), config_map.next_look(), fed + watchdog / 2});
    const milliseconds wait = ceil<milliseconds>(std::max(next - Clock::now(), Duration()));
    ::poll(sources.data(), sources.size(), static_cast<int>(wait.count()));
  }
}

/// Waits briefly for a local disk. Only a bad profile makes the daemon wait longer, and then the
/// boot goes on meanwhile.
void await_disk_of(const LastGood& last_good, const std::string& profile_path) {
  using namespace std::chrono_literals;
  using enum LastGood::Disk;
  const auto wait_while = [&](Duration limit, const auto& goes_on) {
    for (const Time end = Clock::now() + limit; goes_on(last_good.disk()) && Clock::now() < end;) {
      std::this_thread::sleep_for(100ms);
    }
  };
  wait_while(10s, [](LastGood::Disk disk) { return disk == kComing; });
  if (last_good.disk() != kMounted && !load_profile(profile_path, dcqcn_tables()).profile) {
    sd_notify(0, "READY=1\nSTATUS=the profile is bad, and its last good copy is not mounted yet");
    wait_while(2min, [](LastGood::Disk disk) { return disk != kMounted; });
  }
}

}  // namespace

ExitCode run_daemon(const std::string& profile_path, bool falls_back) {
  // Losing the reader of the log is no reason to stop repairing.
  std::signal(SIGPIPE, SIG_IGN);
  // Left to itself, malloc moves ethtool's megabyte buffers into the heap, where they stay
  // resident.
  ::mallopt(M_MMAP_THRESHOLD, 128 * 1024);
  // Before the status file says that a reload may be asked for.
  block_signals({SIGHUP});
  DaemonLock lock;
  const bool is_only_daemon = lock.take(kRunDirectory);
  const LastGood last_good(falls_back ? "/var/lib/rdma-qosd/last-good.yaml" : "", kRunDirectory);
  await_disk_of(last_good, profile_path);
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
  // Subscribed before the first scan, so that nothing happens unseen between the two.
  serve(daemon, kernel.subscribe(), ConfigMapWatch(profile_path));
  daemon.stop();
  return ExitCode::kOk;
}

}  // namespace rdma_qos
