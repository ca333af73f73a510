#pragma once

#include "daemon/health_keeper.hpp"
#include "daemon/metrics_keeper.hpp"
#include "daemon/profile_source.hpp"
#include "daemon/status_keeper.hpp"
#include "rdma_qos/reconcile/reconciler.hpp"

namespace rdma_qos {

/// Events mark devices, and each turn visits one of those that are marked. It waits for nothing
/// itself, and knows the machine only through the reconciler's `Kernel`.
class Daemon {
 public:
  Daemon(Reconciler& reconciler, ProfileSource source, Profile profile);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon() { kernel_.before_read = before_read_; }

  /// Returns when the next turn is due, unless an event comes first.
  Time turn();
  void reload();
  /// udev has finished an event for the RDMA device at this sysfs path.
  void rdma_device_named(const std::string& path);

  /// As systemd was last told.
  const std::string& status() const { return status_.line(); }
  bool is_ready() const { return status_.is_ready(); }

 private:
  struct Visit {
    Member member;
    Time began;
  };

  bool is_writing() const { return profile_.mode != Mode::kObserve; }
  /// Logs an exception, and starts a full pass in place of whatever it has cut short.
  void contain(const std::function<void()>& work);
  void start_full_pass(Trigger trigger);
  void take_news();
  void scan();
  void note_failed_scan(const Error& error);
  bool visit_next(const WorkQueue::Filter& may_run);
  void visit(const WorkQueue::Task& task);
  void note_outcome(const WorkQueue::Task& task, Device& device, const ReconcileResult& result);
  /// Between two calls to a slow device, visits others that are due.
  void let_others_go_ahead();
  void publish_health();
  void save_state();
  void announce();

  Reconciler& reconciler_;
  Kernel& kernel_ = reconciler_.kernel();
  const Kernel::Operation before_read_ = kernel_.before_read;
  ProfileSource source_;
  Profile profile_;
  bool is_from_before_boot_ = reconciler_.state().was_in_force_before_boot(profile_);
  UdevWait udev_{kernel_, true};
  WorkQueue queue_;
  DeviceTable table_{queue_};
  HealthKeeper health_{reconciler_};
  MetricsKeeper metrics_{table_, health_.health()};
  StatusKeeper status_{reconciler_.state().path(), source_.path()};

  /// Those under way. Each but the last has paused between two calls.
  std::vector<Visit> visits_;
  bool may_pause_ = false;
  /// The devices on which the profile is neither applied nor held yet.
  std::set<std::string> unsettled_;
  /// The table may be older than the profile, and its values were then only to be observed.
  bool table_is_enforced_ = false;
  std::optional<Trigger> full_pass_;
  Time scan_at_ = kNever;
  Duration rescan_delay_{};
  Time next_check_ = kNever;
  Time save_at_ = kNever;
  Time health_due_ = kNever;
  Time ready_by_;
  /// The status line may be out of date. Most events, such as a pod's, change nothing.
  bool has_news_ = false;
  std::string scan_error_;
  std::string state_error_;
  std::string own_error_;
};

}  // namespace rdma_qos
