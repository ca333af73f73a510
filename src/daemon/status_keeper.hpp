#pragma once

#include "rdma_qos/profile/profile.hpp"
#include "rdma_qos/reconcile/daemon_status.hpp"

namespace rdma_qos {

/// Tells systemd and other processes how the daemon stands.
class StatusKeeper {
 public:
  StatusKeeper(std::string directory, const std::string& profile_path);
  StatusKeeper(const StatusKeeper&) = delete;
  StatusKeeper& operator=(const StatusKeeper&) = delete;
  ~StatusKeeper() { withdraw_daemon_status(directory_); }

  void note_profile(const Profile& profile);
  void note_line(const std::string& line);
  void begin_reload(Time now);
  /// The start or the reload is over.
  void note_ready();
  /// Writes the status file, unless it is there as it should be. Returns whether it is then.
  bool publish() const { return rdma_qos::publish(status_, directory_); }

  const std::string& line() const { return line_; }
  bool is_ready() const { return is_ready_; }

 private:
  std::string directory_;
  DaemonStatus status_;
  std::string line_;
  Time reload_began_;
  bool is_ready_ = false;
};

}  // namespace rdma_qos
