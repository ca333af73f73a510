#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "daemon/kernel_events.hpp"
#include "daemon/work_queue.hpp"
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// The devices as of the last scan, and how each was found at its last visit.
class DeviceTable {
 public:
  explicit DeviceTable(WorkQueue& queue) : queue_(queue) {}

  /// Marks the members that differ from the last scan, and lets go of those that have left.
  void adopt(const Assignment& assignment, Trigger arrival, Time now);

  /// Marks the members that the events are about.
  void mark(const KernelChanges& changes, Time now);
  void mark_all(Trigger trigger, Time now, const std::set<Scope>& reset_scopes);

  /// Null for the host.
  [[nodiscard]] const Member* find(const std::string& id) const;

  void note(const std::string& id, const NicReport& report);

  /// Of each NIC, only its status.
  [[nodiscard]] Report report() const;

 private:
  WorkQueue& queue_;
  std::map<std::string, Member> members_;
  std::map<std::string, NicReport> reports_;
  SettingsReport host_;
  std::vector<NicReport> absent_;
  std::vector<GroupProblem> problems_;
};

bool is_still_arriving(const Report& report);

}  // namespace rdma_qos
