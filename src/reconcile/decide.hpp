#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {

/// Why a step has to wait.
struct Wait {
  Condition condition;
  /// For a wait whose end raises no event. It costs no firmware command.
  std::function<bool()> may_be_over;
  /// It ends by itself within half a minute.
  bool is_brief = false;
  std::string held_by;
};

struct Schedule {
  /// For each step, whether it may run now.
  std::vector<bool> runnable;
  /// Why a setting's steps may not.
  std::map<Setting, Wait> waits;
};

/// A setting's steps run together or not at all, because half of a rewrite is worse than none.
/// `gate` says why a step may not disturb traffic now.
Schedule schedule_steps(const std::vector<Step>& steps, const SettingSet& backing_off,
                        const std::function<std::optional<Wait>(const Step&)>& gate,
                        std::map<Setting, Wait> waits = {});

}  // namespace rdma_qos
