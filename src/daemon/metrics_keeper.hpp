#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "daemon/metrics_file.hpp"
#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/output/metrics.hpp"
#include "rdma_qos/profile/profile.hpp"
#include "rdma_qos/reconcile/device_reconciler.hpp"

namespace rdma_qos {

/// Follows what the daemon does, and keeps the metrics file true to it. It has no timer of its own.
class MetricsKeeper {
 public:
  explicit MetricsKeeper(const Log& log) : file_(log) {}

  /// Nothing more is written until a whole pass has been made with this profile.
  void note_profile(const Profile& profile);
  void note_rejected_profile();
  void note_scan(const Assignment& assignment, bool starts_pass);
  /// Reads the port's counters if this is its first visit in a pass.
  void note_visit(const Member& member, const ReconcileResult& visit);

  /// Writes what has changed, at the end of a pass or when the daemon has nothing else to do.
  void publish(bool is_idle);

 private:
  struct Device {
    Nic nic;
    bool is_in_group = false;
    /// Empty until it has been visited as a member of a group.
    std::optional<PortMetrics> metrics;
    bool counters_are_due = false;
  };

  /// The `id` under which a device is counted: for a VF its port's, or failing that the host's.
  std::string owner_of(const Nic& nic) const;
  void finish_pass_if_done();
  Metrics gather() const;

  MetricsFile file_;
  /// What is not kept by device.
  Metrics general_;
  Report lacking_;
  std::map<std::string, Device> devices_;
  /// By port, and kept while it is away, so that a driver reload resets no count.
  std::map<std::string, WriteTally> tallies_;
  /// The devices that the running pass has yet to visit.
  std::set<std::string> unvisited_;
  bool is_in_pass_ = false;
  bool has_made_pass_ = false;
  bool pass_just_ended_ = false;
  bool has_news_ = false;
};

}  // namespace rdma_qos
