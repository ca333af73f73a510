#include "reconcile/act.hpp"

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
  History& memory = kept.current();
  const AppTableState table_before = memory.app_table;
  if (step.table_if_refused != AppTableState::kValid) {
    memory.app_table = std::max(memory.app_table, AppTableState::kNeedsRewrite);
  }
  if (const LinkState link =
          step.may_interrupt ? kernel.link(memory.link_index).value_or({}) : LinkState{};
      link.has_carrier) {
    memory.interruption = Interruption{kernel.now(), link.carrier_changes};
  }
  const bool delays_recovery =
      step.may_interrupt && memory.interruption &&
      kernel.now() - memory.interruption->time < Interruption::kTimeToRecover;
  if (memory.app_table != kept.saved().app_table || memory.unapplied != kept.saved().unapplied ||
      memory.move != kept.saved().move || step.may_interrupt) {
    kept.save();
  }

  Result<> result = perform_step(kernel, member.nic, step);

  if (delays_recovery) {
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

Notice notice_of(const Step& step, const Plan& plan) {
  const Row& row = *find_row(plan.rows, *step.serves.begin());
  return {step.description + (step.may_interrupt ? " (may interrupt traffic)" : ""),
          Change{row.setting, row.target, row.actual, row.desired}};
}

void note_attempt(const Step& step, const std::string& failure, StepResults& round) {
  for (const Setting setting : step.serves) {
    Attempt& attempt = round.attempts[setting];
    attempt.refusal = attempt.refusal.empty() ? failure : attempt.refusal;
    attempt.may_interrupt = attempt.may_interrupt || step.may_interrupt;
    attempt.wrote = attempt.wrote || failure.empty();
  }
}

}  // namespace

StepResults run_steps(const VisitContext& context, const Member& member, const Plan& plan,
                      const std::vector<bool>& runnable, StateFile& kept) {
  StepResults round;
  // Noted before any step, because an earlier one may remove the sign that this one is needed.
  for (const Step& step : plan.steps) {
    if (step.is_staged) {
      kept.current().unapplied.insert(step.serves.begin(), step.serves.end());
    }
  }

  // For each step that was tried: why it failed, or nothing.
  std::map<std::size_t, std::string> failures;
  bool move_has_failed = false;
  for (std::size_t index = 0; index < runnable.size(); ++index) {
    const Step& step = plan.steps[index];
    const auto was_tried = [&](std::size_t need) { return failures.contains(need); };
    if (!runnable[index] || !std::ranges::all_of(step.needs, was_tried)) {
      continue;
    }
    std::string failure;
    for (const std::size_t need : step.needs) {
      failure = failure.empty() ? failures.at(need) : failure;
    }
    if (failure.empty() ? step.is_part_of_move && move_has_failed
                        : step.serves.contains(Setting::kForceTos)) {
      continue;
    }
    if (failure.empty()) {
      // A write takes as long as a read, so others get their turn here too.
      if (!step.is_part_of_move && !step.may_interrupt) {
        static_cast<void>(context.kernel.before_read());
      }
      context.announce(notice_of(step, plan));
      const Result<> result = run_step(context.kernel, member, step, kept);
      if (result.failed_with(ESTALE)) {
        round.was_cut_short = true;
        break;
      }
      failure = result ? "" : describe_failure(step, result.error());
    }
    move_has_failed = move_has_failed || (step.is_part_of_move && !failure.empty());
    note_attempt(step, failures[index] = failure, round);
  }
  if (member.nic.link) {
    context.kernel.release_link(member.nic.link->index);
  }
  return round;
}

}  // namespace rdma_qos
