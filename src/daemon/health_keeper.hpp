#pragma once

#include "rdma_qos/health/files.hpp"
#include "rdma_qos/reconcile/engine.hpp"

namespace rdma_qos {

/// Judges what the engine reads, keeps the verdict where commands find it, and logs its changes.
class HealthKeeper {
 public:
  HealthKeeper(Kernel& kernel, Engine& engine);

  void note_scan();
  void note_visit(const Device& device, const VisitResult& visit, bool has_counters);

  /// A changed finding is written at once, and the rest when the engine is idle. `own` are the
  /// findings about the daemon itself. Returns when it has to be called again.
  Time publish(const std::vector<HealthFinding>& own);
  const Health& health() const { return health_; }

 private:
  /// The least recent visit of the host or a port; empty if one has had none.
  std::optional<Time> oldest_visit() const;
  /// The course of a finding so far.
  Episode episode_of(const HealthFinding& finding, const std::string& rates) const;

  Kernel& kernel_;
  Engine& engine_;
  HealthMonitor monitor_{kernel_, engine_.state()};
  Health health_;
  std::vector<HealthFinding> own_;
  Time next_look_ = kNever;
  Time fresh_until_;
  bool has_verdict_ = false;
  bool has_news_ = false;
  bool is_unsaved_ = false;
};

}  // namespace rdma_qos
