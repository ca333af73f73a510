#pragma once

#include <functional>
#include <vector>

#include "rdma_qos/reconcile/reconciler.hpp"

namespace rdma_qos {

struct PassOptions {
  bool write = false;
  Depth depth = Depth::kManaged;
  /// Aims at what each device had before the first change, and forgets that once it is back.
  bool restore = false;
  /// Selectors as in a profile; empty for the whole host.
  std::vector<Selector> only;
  /// As in `ReconcileOptions`.
  bool now = false;
  std::function<void(const NicReport&, const Notice&)> announce;
  /// Nothing more is read after this; what is left is `unreadable`.
  Time deadline = kNever;
  /// Until the deadline, reads again what is not right yet.
  bool until_in_sync = false;
  /// Called after each visit, so that no change goes unlogged if a later one never returns.
  std::function<void(const NicReport&)> on_visit;
};

/// Visits every NIC once, or again while it is briefly waiting for udev, its bond, its PF or
/// another process.
Result<Report> run_pass(Reconciler& reconciler, const Profile& profile, const PassOptions& options);

}  // namespace rdma_qos
