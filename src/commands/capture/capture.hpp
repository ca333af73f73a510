#pragma once

#include <string>
#include <vector>

#include "rdma_qos/profile/profile.hpp"
#include "rdma_qos/reconcile/reconciler.hpp"

namespace rdma_qos {

struct Capture {
  Profile profile;
  /// What the profile does not reproduce, a line each.
  std::vector<std::string> notes;
  /// The worst of what kept a device from being read.
  Verdict verdict = Verdict::kInSync;
};

/// Reads the host, and tries each group against its device before it goes into the profile.
/// `only` are selectors as in a profile; empty for the whole host.
Result<Capture> capture_host(Reconciler& reconciler, const std::vector<Selector>& only);

}  // namespace rdma_qos
