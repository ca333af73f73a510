#pragma once

#include "daemon/metrics_file.hpp"
#include "rdma_qos/output/metrics.hpp"
#include "rdma_qos/reconcile/engine.hpp"

namespace rdma_qos {

/// Keeps the metrics file true to the engine's table. It has no timer of its own.
class MetricsKeeper {
 public:
  MetricsKeeper(const Engine& engine, const Health& health) : engine_(engine), health_(health) {}

  /// Nothing more is written until this pass, the first with the engine's new profile, is over.
  void note_profile(const std::string& digest, unsigned pass);
  void note_news() { has_news_ = true; }
  void note_visit(const Device& device, const VisitResult& visit);

  /// Writes what has changed, at the end of a pass or when the engine has nothing else to do.
  void publish(bool profile_was_rejected);

 private:
  /// The `id` under which a device is counted: for a VF its port's, or failing that the host's.
  std::string owner_of(const Nic& nic) const;
  Metrics gather() const;

  const Engine& engine_;
  const Health& health_;
  MetricsFile file_;
  /// What is not kept by device.
  Metrics general_;
  /// By port, and kept while it is away, so that a driver reload resets no count.
  std::map<std::string, WriteTally> tallies_;
  std::vector<HealthFinding> written_findings_;
  unsigned first_pass_ = 0;
  unsigned written_pass_ = 0;
  bool has_news_ = false;
};

}  // namespace rdma_qos
