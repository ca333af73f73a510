#pragma once

#include "daemon/metrics_keeper.hpp"
#include "rdma_qos/reconcile/reconciler.hpp"

namespace rdma_qos {

/// Loads the daemon's profile, and logs what came of it.
std::optional<Profile> load_and_log(const std::string& path, bool is_reload);

/// Events mark devices, and each turn visits one of those that are marked. It waits for nothing
/// itself, and knows the machine only through the reconciler's `Kernel`.
class Daemon {
 public:
  Daemon(Reconciler& reconciler, std::string profile_path, Profile profile);

  /// Returns when the next turn is due, unless an event comes first.
  Time turn();
  void reload();
  /// udev has finished an event for the RDMA device at this sysfs path.
  void rdma_device_named(const std::string& path);

  /// As systemd was last told.
  const std::string& status() const { return status_; }
  bool is_ready() const { return is_ready_; }

 private:
  bool is_writing() const { return profile_.mode != Mode::kObserve; }
  void start_full_pass(Trigger trigger);
  void scan();
  void visit(const WorkQueue::Task& task);
  void announce();

  Reconciler& reconciler_;
  Kernel& kernel_ = reconciler_.kernel();
  std::string profile_path_;
  Profile profile_;
  UdevWait udev_{kernel_, true};
  WorkQueue queue_;
  DeviceTable table_{queue_};
  MetricsKeeper metrics_{kernel_, table_};

  std::optional<Trigger> full_pass_;
  Time scan_at_ = kNever;
  Time next_check_ = kNever;
  Time ready_by_;
  std::string status_;
  bool is_ready_ = false;
  bool has_started_ = false;
  /// The status line may be out of date. Most events, such as a pod's, change nothing.
  bool has_news_ = false;
  bool profile_was_rejected_ = false;
  std::string scan_error_;
  std::string state_error_;
};

}  // namespace rdma_qos
