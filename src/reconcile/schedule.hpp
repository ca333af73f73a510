#pragma once

#include <map>
#include <optional>
#include <vector>

#include "reconcile/safe_moment.hpp"

namespace rdma_qos {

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
