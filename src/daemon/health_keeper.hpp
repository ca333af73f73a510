#pragma once

#include "daemon/device_table.hpp"
#include "rdma_qos/health/files.hpp"

namespace rdma_qos {

/// Samples the ports with each pass, keeps the verdict where commands read it, and logs its
/// changes.
class HealthKeeper {
 public:
  explicit HealthKeeper(Reconciler& reconciler);

  void note_scan(const Profile& profile, const Assignment& assignment, bool starts_pass);
  /// Reads the port's counters if this is its first visit in a pass.
  void note_visit(Device& device, const ReconcileResult& visit);

  /// A changed finding is written at once, and the rest when the daemon `is_idle`. `own` are the
  /// findings about the daemon itself. Returns when it has to be called again.
  Time publish(const std::vector<HealthFinding>& own, bool is_idle);
  const Health& health() const { return health_; }

 private:
  Reconciler& reconciler_;
  HealthMonitor monitor_{reconciler_};
  Health health_;
  Duration check_interval_{};
  /// The host and each port, with the time of its last visit.
  std::map<std::string, std::optional<Time>> visited_;
  std::set<std::string> uncounted_;
  std::vector<HealthFinding> own_;
  Time next_look_ = kNever;
  Time fresh_until_;
  bool has_verdict_ = false;
  bool has_news_ = false;
  bool is_unsaved_ = false;
};

}  // namespace rdma_qos
