#pragma once

#include <optional>

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/reconcile/state_directory.hpp"

namespace rdma_qos {

/// Why a step that may interrupt traffic has to wait.
struct Wait {
  Condition condition;
  /// It ends by itself within half a minute.
  bool is_brief = false;
};

/// Whether a bond member that was interrupted carries traffic again, or has had its time.
bool has_recovered(const Interruption& interruption, const LinkState& link, Time now);

/// Empty if the member may be interrupted now.
std::optional<Wait> reason_to_wait(const Member& member, const SavedState& memory,
                                   NetlinkSocket& route, const StateDirectory& state);

}  // namespace rdma_qos
