#pragma once

#include "daemon/work_queue.hpp"
#include "rdma_qos/model/counters.hpp"
#include "rdma_qos/output/audit.hpp"

namespace rdma_qos {

struct Device {
  Member member;
  /// From its last visit. A host can have a thousand VFs, so of a VF this has only the status.
  std::optional<NicReport> report;
  /// Its last visit read nothing, because another process was writing to it.
  bool is_locked = false;
  unsigned contested_settings = 0;
  AuditTrail audit;
  PortCounters counters;
};

/// The host and its devices as of the last scan, and how each was found at its last visit.
class DeviceTable {
 public:
  explicit DeviceTable(WorkQueue& queue) : queue_(queue) {}

  /// Marks the members that differ from the last scan, and lets go of those that have left.
  void adopt(const Topology& topology, const Assignment& assignment, Trigger arrival, Time now);

  OptionalEvents wanted_events() const;
  /// Whether the host's devices, names or relations may have changed. A pod's veth changes none.
  bool needs_scan(const KernelEvents& events) const;
  /// Marks the members that the events are about.
  void mark(const KernelEvents& events, Time now);
  void mark_all(Trigger trigger, Time now, const std::set<Scope>& reset_scopes);
  /// Marks and returns those whose class may have to follow the port that was just visited.
  std::vector<std::string> mark_dependents(const WorkQueue::Task& task,
                                           const ReconcileResult& visit);

  /// Keeps the report of a visit, and logs what is new in it.
  static void note(Device& device, const ReconcileResult& visit, Trigger trigger);
  /// Likewise for what the profile names and the last scan did not find.
  void audit_what_is_lacking(Trigger trigger);

  /// By `id`.
  std::map<std::string, Device>& devices() { return devices_; }
  /// The absent NICs, and the groups with the wrong number of ports.
  const Report& lacking() const { return lacking_; }
  /// Of each NIC that has been visited, only its status.
  Report report() const;

 private:
  void adopt_member(const Member& member, std::map<std::string, Device>& before, Trigger arrival,
                    Time now);

  void warn_of_those_leaving(const Topology& topology, const Assignment& assignment) const;

  WorkQueue& queue_;
  std::map<std::string, Device> devices_;
  Report lacking_;
  std::map<std::string, AuditTrail> lacking_audits_;
  /// By index: the links whose events matter.
  std::map<int, Link> watched_;
};

bool is_still_arriving(const Report& report);

}  // namespace rdma_qos
