#pragma once

#include "daemon/health_keeper.hpp"
#include "daemon/metrics_keeper.hpp"
#include "daemon/profile_source.hpp"
#include "rdma_qos/reconcile/daemon_status.hpp"

namespace rdma_qos {

/// Gives the engine its profile, and tells systemd, the journal and other processes how it stands.
class Daemon {
 public:
  Daemon(Kernel& kernel, ProfileSource source, Profile profile,
         std::string run_directory = kRunDirectory);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  /// Returns when the next turn is due, unless an event comes first.
  Time turn();
  void reload();
  void stop();

  /// As systemd was last told.
  const std::string& status() const { return status_line_; }
  bool is_ready() const { return phase_ == Phase::kReady; }

 private:
  enum class Phase { kStarting, kReloading, kReady };

  EngineOptions engine_options(std::string run_directory);
  /// Logs an exception, and starts a pass in place of whatever it has cut short.
  void contain(const std::function<void()>& work);
  void note_profile(Trigger trigger);
  void note_scan(const HostSnapshot* before, std::optional<Trigger> pass);
  void save_state();
  void publish();
  void announce();
  /// Whether the start or the reload is over. It may find that another reload is needed.
  bool has_finished();

  Kernel& kernel_;
  ProfileSource source_;
  Engine engine_;
  HealthKeeper health_{kernel_, engine_};
  MetricsKeeper metrics_{engine_, health_.health()};
  DaemonStatus status_;
  std::string status_line_;

  Phase phase_ = Phase::kStarting;
  /// The pass that applies the profile in force, and when it was asked for.
  unsigned awaited_pass_ = 0;
  Time reload_began_;
  Time ready_by_;
  Time save_at_ = kNever;
  Time health_due_ = kNever;
  /// The status line may be out of date. Most events, such as a pod's, change nothing.
  bool has_news_ = false;
  /// As last logged.
  std::string scan_error_;
  std::string state_error_;
  std::string own_error_;
};

}  // namespace rdma_qos
