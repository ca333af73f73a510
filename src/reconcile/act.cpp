#include "reconcile/act.hpp"

#include <cerrno>

#include "rdma_qos/reconcile/bounce.hpp"
#include "reconcile/move.hpp"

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
  if (step.needs_link_up && !kernel.link(nic.link.value().index).value_or({}).is_up) {
    return Error{ESTALE, nic.name() + " was set down"};
  }
  Result<> result = kernel.perform(step.action, nic.link.value_or(Link{}), check_names);
  const Result<> current =
      result.failed_with(ENOENT) || result.failed_with(ENODEV) ? check_names() : Result<>();
  return current ? result : current;
}

/// Whatever must survive a kill in the middle of the step is saved before it.
Result<> run_step(Kernel& kernel, const Nic& nic, const Step& step, StateFile& kept) {
  History& history = kept.current();
  const AppTableState table_before = history.app_table;
  if (step.table_if_refused != AppTableState::kValid) {
    history.app_table = std::max(history.app_table, AppTableState::kNeedsRewrite);
  }
  const LinkState link =
      step.may_interrupt ? kernel.link(history.link_index).value_or({}) : LinkState{};
  if (link.has_carrier) {
    note_bounce(history, link, nic, kernel);
  }
  const bool delays_recovery =
      step.may_interrupt && history.interruption &&
      kernel.now() - history.interruption->time < Interruption::kTimeToRecover;
  if (history.app_table != kept.saved().app_table || history.unapplied != kept.saved().unapplied ||
      history.move != kept.saved().move || link.has_carrier) {
    kept.save();
  }

  Result<> result = perform_step(kernel, nic, step);

  if (delays_recovery) {
    history.interruption->time = kernel.now();
  }
  if (result && step.is_staged) {
    history.unapplied.clear();
  }
  if (result.failed_with(ESTALE)) {
    history.app_table = table_before;
  } else if (result && step.makes_table_valid &&
             history.app_table == AppTableState::kNeedsRewrite) {
    history.app_table = AppTableState::kValid;
  } else if (!result && !result.failed_with(ENOENT) && !result.failed_with(EPERM)) {
    // Those two come from the kernel, before the firmware is asked.
    history.app_table = std::max(history.app_table, step.table_if_refused);
  }
  return result;
}

std::string describe_failure(const Step& step, const Error& error) {
  return fmt::format("could not {}: {}{}", step.description, error.message,
                     step.hint.empty() ? "" : "; " + step.hint);
}

}  // namespace

Round::Round(const Plan& plan, std::vector<bool> runnable, StateFile& kept)
    : plan_(plan), runnable_(std::move(runnable)), kept_(kept) {
  // Noted before any step, because an earlier one may remove the sign that this one is needed.
  for (const Step& step : plan.steps) {
    if (step.is_staged) {
      kept.current().unapplied.insert(step.serves.begin(), step.serves.end());
    }
  }
}

const Step* Round::next() {
  for (; index_ < runnable_.size() && !was_cut_short_; ++index_) {
    const Step& step = plan_.steps[index_];
    const auto was_tried = [&](std::size_t need) { return failures_.contains(need); };
    if (!runnable_[index_] || !std::ranges::all_of(step.needs, was_tried)) {
      continue;
    }
    const auto failed = std::ranges::find_if(
        step.needs, [&](std::size_t need) { return !failures_.at(need).empty(); });
    if (failed == step.needs.end() && (!step.is_part_of_move || !move_has_stopped_)) {
      return &step;
    }
    // The class only waits for its port. Any other step is part of the write that failed.
    if (failed != step.needs.end() && !sets_class(step)) {
      note(step, failures_.at(*failed));
    }
  }
  return nullptr;
}

void Round::skip() {
  move_has_stopped_ = move_has_stopped_ || plan_.steps[index_].is_part_of_move;
  ++index_;
}

void Round::run(Kernel& kernel, const Nic& nic) {
  const Step& step = plan_.steps[index_];
  const Result<> result = run_step(kernel, nic, step, kept_);
  was_cut_short_ = result.failed_with(ESTALE);
  if (!was_cut_short_) {
    note(step, result ? "" : describe_failure(step, result.error()));
  }
  ++index_;
}

void Round::note(const Step& step, const std::string& failure) {
  failures_[index_] = failure;
  move_has_stopped_ = move_has_stopped_ || (step.is_part_of_move && !failure.empty());
  for (const Setting setting : step.serves) {
    Attempt& attempt = attempts_[setting];
    attempt.refusal = attempt.refusal.empty() ? failure : attempt.refusal;
    attempt.may_interrupt = attempt.may_interrupt || step.may_interrupt;
    attempt.wrote = attempt.wrote || failure.empty();
  }
}

}  // namespace rdma_qos
