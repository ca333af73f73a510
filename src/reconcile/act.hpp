#pragma once

#include <map>
#include <string>
#include <vector>

#include "rdma_qos/reconcile/visit.hpp"

namespace rdma_qos {

/// What became of the steps that serve one setting.
struct Attempt {
  std::string refusal;
  bool may_interrupt = false;
  /// A step of it reached the kernel and was accepted.
  bool wrote = false;
};

struct StepResults {
  std::map<Setting, Attempt> attempts;
  /// The device was renamed or removed before the last step.
  bool was_cut_short = false;
};

/// Runs the steps that are runnable, but for those that need one that failed, or belong to a move
/// that has.
StepResults run_steps(const VisitContext& context, const Member& member, const Plan& plan,
                      const std::vector<bool>& runnable, StateFile& kept);

}  // namespace rdma_qos
