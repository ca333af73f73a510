#include "reconcile/steps.hpp"

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>

namespace rdma_qos {
namespace {

/// ESTALE if the NIC no longer has the names that its group was chosen by, or was set down under a
/// step that would raise it.
Result<> perform_step(Kernel& kernel, const Nic& nic, const Step& step) {
  const auto check_names = [&]() -> Result<> {
    return nic.still_has_names(kernel) ? Result<>()
                                       : Error{ESTALE, nic.name() + " was renamed or removed"};
  };
  if (Result<> current = check_names(); !current) {
    return current;
  }
  if (step.needs_link_up && !kernel.link(nic.link->index).value_or({}).is_up) {
    return Error{ESTALE, nic.name() + " was set down"};
  }
  Result<> result = kernel.perform(step.action, nic.link.value_or(Link{}), check_names);
  const Result<> current =
      result.failed_with(ENOENT) || result.failed_with(ENODEV) ? check_names() : Result<>();
  return current ? result : current;
}

/// Whatever must survive a kill in the middle of the step is saved before it.
Result<> run_step(Kernel& kernel, const Member& member, const Step& step, StateFile& kept) {
  SavedState& memory = kept.current();
  const AppTableState table_before = memory.app_table;
  const bool interrupts_bond = step.may_interrupt && !member.bond_peers.empty();
  if (step.table_if_refused != AppTableState::kValid) {
    memory.app_table = std::max(memory.app_table, AppTableState::kNeedsRewrite);
  }
  if (interrupts_bond) {
    memory.interruption =
        Interruption{kernel.now(), kernel.link(memory.link_index).value_or({}).carrier_changes};
  }
  if (memory.app_table != kept.saved().app_table || memory.unapplied != kept.saved().unapplied ||
      interrupts_bond) {
    kept.save();
  }

  Result<> result = perform_step(kernel, member.nic, step);

  if (interrupts_bond) {
    memory.interruption->time = kernel.now();
  }
  if (result && step.is_staged) {
    memory.unapplied.clear();
  }
  if (result.failed_with(ESTALE)) {
    memory.app_table = table_before;
  } else if (result && step.makes_table_valid && memory.app_table == AppTableState::kNeedsRewrite) {
    memory.app_table = AppTableState::kValid;
  } else if (!result && !result.failed_with(ENOENT) && !result.failed_with(EPERM)) {
    // Those two come from the kernel, before the firmware is asked.
    memory.app_table = std::max(memory.app_table, step.table_if_refused);
  }
  return result;
}

std::string describe_failure(const Step& step, const Error& error) {
  return fmt::format("could not {}: {}{}", step.description, error.message,
                     step.hint.empty() ? "" : "; " + step.hint);
}

}  // namespace

StepResults run_steps(Kernel& kernel, const Member& member, const std::vector<Step>& steps,
                      const std::vector<bool>& runnable, StateFile& kept) {
  StepResults round;
  std::vector<std::string> failures(runnable.size());
  // Noted before any step, because an earlier one may remove the sign that this one is needed.
  for (const Step& step : steps) {
    if (step.is_staged) {
      kept.current().unapplied.insert(step.serves.begin(), step.serves.end());
    }
  }

  for (std::size_t index = 0; index < runnable.size(); ++index) {
    const Step& step = steps[index];
    if (!runnable[index]) {
      continue;
    }
    for (const std::size_t need : step.needs) {
      failures[index] = failures[index].empty() ? failures[need] : failures[index];
    }
    if (failures[index].empty()) {
      const Result<> result = run_step(kernel, member, step, kept);
      if (result.failed_with(ESTALE)) {
        round.was_cut_short = true;
        break;
      }
      failures[index] = result ? "" : describe_failure(step, result.error());
    }
    for (const Setting setting : step.serves) {
      Attempt& attempt = round.attempts[setting];
      attempt.refusal = attempt.refusal.empty() ? failures[index] : attempt.refusal;
      attempt.may_interrupt = attempt.may_interrupt || step.may_interrupt;
      attempt.wrote = attempt.wrote || failures[index].empty();
    }
  }
  if (member.nic.link) {
    kernel.release_link(member.nic.link->index);
  }
  return round;
}

}  // namespace rdma_qos
