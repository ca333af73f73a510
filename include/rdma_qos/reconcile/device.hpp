#pragma once

#include "rdma_qos/model/counters.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/reconcile/visit.hpp"

namespace rdma_qos {

/// All that the engine knows of a port, a VF or the host. Its `History` is in /run, because other
/// processes change that too.
struct Device {
  /// In the engine's snapshot of the host.
  const Member* member = nullptr;
  Revisit revisit;
  /// From its last read. Of VFs, which can be a thousand, the daemon keeps only the problems.
  std::optional<NicReport> report;
  std::optional<PortView> view;
  PortCounters counters;
  AuditTrail audit;

  Time appeared;
  /// When its last visit ended, and when it began to wait for `revisit.awaited`.
  std::optional<Time> visited;
  Time waiting_since;
  Time next_poll = kNever;
  /// Visits in a row that have called for another read.
  unsigned rereads = 0;
  /// The numbers of the last passes in which it was applied, held or failed, and in which its
  /// counters were read.
  unsigned settled_in = 0;
  unsigned counted_in = 0;

  bool is_locked() const { return revisit.awaits(Awaited::Kind::kLock); }
  /// A port that has just appeared, or got a profile, and so may have a bounce ahead.
  bool is_arriving() const {
    return revisit.trigger >= Trigger::kDeviceAdded && !member->nic.is_vf() && !member->is_host();
  }

  /// Asks for a visit. Events that come soon after one are folded into one more.
  void mark(Trigger trigger, Time now, const std::set<Scope>& reset_scopes = {});
  void mark_if_concerned(const KernelEvents& events, Time now);
  /// Brings the visit forward if what it waits for may have come.
  void poll(const VisitContext& context);
  /// Plans the further look that a visit calls for, beside one that was asked for meanwhile.
  void plan_revisit(const Revisit& next, Duration reread_delay, Time now);
};

/// By `id`.
using Devices = std::map<std::string, Device>;

OptionalEvents events_wanted_by(const HostSnapshot& host);
/// Whether the host's devices, names or relations may have changed. A pod's veth changes none.
bool needs_scan(const KernelEvents& events, const HostSnapshot& host);

}  // namespace rdma_qos
