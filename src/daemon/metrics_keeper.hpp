#pragma once

#include "daemon/device_table.hpp"
#include "daemon/metrics_file.hpp"
#include "rdma_qos/output/metrics.hpp"

namespace rdma_qos {

/// Follows what the daemon does, and keeps the metrics file true to it. It has no timer of its own.
class MetricsKeeper {
 public:
  MetricsKeeper(DeviceTable& table, const Health& health) : table_(table), health_(health) {}

  /// Nothing more is written until a whole pass has been made with this profile.
  void note_profile(const Profile& profile);
  void note_rejected_profile();
  void note_scan(bool starts_pass);
  void note_visit(const Device& device, const ReconcileResult& visit);

  /// Writes what has changed, at the end of a pass or when the daemon has nothing else to do.
  void publish(bool is_idle);

 private:
  /// The `id` under which a device is counted: for a VF its port's, or failing that the host's.
  std::string owner_of(const Nic& nic) const;
  void note_progress();
  Metrics gather() const;

  DeviceTable& table_;
  const Health& health_;
  MetricsFile file_;
  /// What is not kept by device.
  Metrics general_;
  /// By port, and kept while it is away, so that a driver reload resets no count.
  std::map<std::string, WriteTally> tallies_;
  /// The devices that the running pass has yet to visit.
  std::set<std::string> unvisited_;
  std::vector<HealthFinding> written_findings_;
  bool is_in_pass_ = false;
  bool has_made_pass_ = false;
  bool pass_just_ended_ = false;
  bool has_news_ = false;
};

}  // namespace rdma_qos
