#pragma once

#include <map>
#include <optional>
#include <vector>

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
std::optional<Wait> reason_to_wait(const Member& member, const SavedState& memory, Kernel& kernel,
                                   const StateDirectory& state);

struct Schedule {
  /// For each step, whether it may run now.
  std::vector<bool> runnable;
  /// Why a setting's steps may not.
  std::map<Setting, Wait> waits;
};

/// A setting's steps run together or not at all, because half of a rewrite is worse than none.
/// `unsafe` is why nothing may interrupt traffic now, if that is so.
Schedule schedule_steps(const std::vector<Step>& steps, const SettingSet& backing_off,
                        const std::optional<Wait>& unsafe);

}  // namespace rdma_qos
