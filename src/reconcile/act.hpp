#pragma once

#include "reconcile/learn.hpp"

namespace rdma_qos {

/// The writes of one decision, a step at a time. `plan` has to outlive it.
class Round {
 public:
  Round(const Plan& plan, std::vector<bool> runnable, StateFile& kept);

  /// Passes over the steps that need one that failed, or belong to a move that has stopped. Null at
  /// the end. The caller then runs or skips it.
  const Step* next();
  void run(Kernel& kernel, const Nic& nic);
  void skip();

  const Attempts& attempts() const { return attempts_; }
  /// The device was renamed or removed before the last step.
  bool was_cut_short() const { return was_cut_short_; }

 private:
  void note(const Step& step, const std::string& failure);

  const Plan& plan_;
  std::vector<bool> runnable_;
  StateFile& kept_;
  std::size_t index_ = 0;
  /// For each step that was tried: why it failed, or nothing.
  std::map<std::size_t, std::string> failures_;
  Attempts attempts_;
  bool move_has_stopped_ = false;
  bool was_cut_short_ = false;
};

}  // namespace rdma_qos
