#include "rdma_qos/reconcile/round.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cerrno>
#include "rdma_qos/reconcile/executor.hpp"

namespace rdma_qos {
namespace {

/// Whatever must survive a kill in the middle of the step is saved before it.
Result<> run_step(Kernel& kernel, const Member& member, const Step& step, Executor& executor,
                  KeptMemory& kept) {
  NicMemory& memory = kept.current();
  const Doubt doubt_before = memory.doubt;
  const bool interrupts_bond = step.may_interrupt && !member.bond_peers.empty();
  if (step.doubt_if_refused != Doubt::kNone) {
    memory.doubt = std::max(memory.doubt, Doubt::kRewrite);
  }
  if (interrupts_bond) {
    const Result<LinkState> link = get_link(kernel.route, memory.link_index);
    memory.interruption = Interruption{Clock::now(), link ? link->carrier_changes : 0};
  }
  if (memory.doubt != kept.saved().doubt || memory.unapplied != kept.saved().unapplied ||
      interrupts_bond) {
    kept.save();
  }

  Result<> result = executor.run(step);

  if (interrupts_bond) {
    memory.interruption->time = Clock::now();
  }
  if (result && step.is_staged) {
    memory.unapplied.clear();
  }
  if (result.failed_with(ESTALE)) {
    memory.doubt = doubt_before;
  } else if (result && step.settles_doubt && memory.doubt == Doubt::kRewrite) {
    memory.doubt = Doubt::kNone;
  } else if (!result && !result.failed_with(ENOENT) && !result.failed_with(EPERM)) {
    // Those two come from the kernel, before the firmware is asked.
    memory.doubt = std::max(memory.doubt, step.doubt_if_refused);
  }
  return result;
}

}  // namespace

Round run_steps(Kernel& kernel, const Member& member, const std::vector<Step>& steps,
                const std::vector<bool>& admitted, KeptMemory& kept) {
  Round round;
  std::vector<std::string> failures(admitted.size());
  // Noted before any step, because an earlier one may remove the sign that this one is needed.
  for (const Step& step : steps) {
    if (step.is_staged) {
      kept.current().unapplied.insert(step.serves.begin(), step.serves.end());
    }
  }
  Executor executor(kernel, member.nic);
  for (std::size_t index = 0; index < admitted.size(); ++index) {
    const Step& step = steps[index];
    if (!admitted[index]) {
      continue;
    }
    for (const std::size_t need : step.needs) {
      failures[index] = failures[index].empty() ? failures[need] : failures[index];
    }
    if (failures[index].empty()) {
      const Result<> result = run_step(kernel, member, step, executor, kept);
      if (result.failed_with(ESTALE)) {
        round.was_cut_short = true;
        break;
      }
      failures[index] =
          result ? ""
                 : fmt::format("could not {}: {}{}", step.description, result.error().message,
                               step.hint.empty() ? "" : "; " + step.hint);
    }
    for (const Setting setting : step.serves) {
      Attempt& attempt = round.attempts[setting];
      attempt.refusal = attempt.refusal.empty() ? failures[index] : attempt.refusal;
      attempt.may_interrupt = attempt.may_interrupt || step.may_interrupt;
      attempt.wrote = attempt.wrote || failures[index].empty();
    }
  }
  return round;
}

}  // namespace rdma_qos
