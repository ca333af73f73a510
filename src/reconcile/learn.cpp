#include "reconcile/learn.hpp"

#include "rdma_qos/base/text.hpp"
#include "reconcile/rdma_path.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

/// A refusal often passes, as while a device starts up.
constexpr std::array<Duration, 9> kAfterRefusals{1s, 2s, 4s, 15s, 1min, 2min, 4min, 8min, 10min};
/// Each round of a fight bounces the link twice, once for each side, so 20 minutes between repairs
/// is one bounce in 10.
constexpr std::array<Duration, 5> kInFight{1min, 2min, 4min, 8min, 20min};
constexpr Duration kQuietSpell = kInFight.back();
/// A repair that disturbs nothing is always made, but after many not sooner than this.
constexpr Duration kBetweenHarmlessRepairs = 2s;
constexpr Duration kAfterLostWrite = 1s;
constexpr unsigned kRefusalsForOneMinute = 5;

unsigned strikes_allowed(const SettingHistory& history) {
  return history.last_write_may_interrupt ? 2 : 5;
}

template <std::size_t Count>
Duration rung(const std::array<Duration, Count>& ladder, unsigned index) {
  return ladder[std::min<std::size_t>(index, Count - 1)];
}

/// Drivers derive the settings that a profile leaves out from its classes.
std::string goal_of(const Desired& desired, Setting setting) {
  return desired.has(setting)
             ? to_string(desired.value(setting))
             : join(std::array{Setting::kDscpMap, Setting::kPfc, Setting::kCnpPriority}, "; ",
                    [&](Setting basis) { return to_string(desired.value(basis)); });
}

BackoffSubject subject_of(const Row& row, const Policy& policy) {
  const std::vector<Link>& uppers = policy.member.nic.uppers;
  const auto upper = std::ranges::find(uppers, row.target, &Link::name);
  return {row.setting, policy.aim == Aim::kWayBack ? kWayBackTarget
                       : upper != uppers.end()     ? std::to_string(upper->index)
                                                   : ""};
}

/// Until these have been read, nobody can tell whether a port has had its first bounce.
bool is_lossless_core(Setting setting) {
  return contains(std::array{Setting::kDcbx, Setting::kTrust, Setting::kDscpMap, Setting::kPfc},
                  setting);
}

bool is_configured(const Plan& plan) {
  return !contains(plan.steps, true, &Step::may_interrupt) &&
         std::ranges::none_of(plan.rows, [](const Row& row) {
           return is_lossless_core(row.setting) && row.counts && !is_known(row.actual);
         });
}

/// Null unless its value was read.
const Row* read_back(const Plan& after, Setting setting) {
  const Row* const row = after.stale ? nullptr : find_row(after.rows, setting);
  return row != nullptr && is_known(row->actual) ? row : nullptr;
}

void learn_from_write(History& history, const Row& before, const Attempt& attempt, const Row* after,
                      const Policy& policy, Time now) {
  SettingHistory& writes = history.settings[subject_of(before, policy)];
  // A row is about the first of its bonds or VLANs that is wrong.
  const bool is_right =
      after != nullptr && (after->status() == Status::kOk || after->target != before.target);
  // A waypoint that has been reached has a new desired value beyond it.
  const bool is_lost = after != nullptr && !is_right && after->status() == Status::kDrift &&
                       (after->desired == before.desired || after->actual == before.actual);
  const WriteOutcome result = !attempt.refusal.empty() && !is_right ? WriteOutcome::kRefused
                              : is_lost                             ? WriteOutcome::kDidNotStick
                                                                    : WriteOutcome::kAccepted;
  writes.failure = result == WriteOutcome::kRefused ? attempt.refusal
                   : result == WriteOutcome::kDidNotStick
                       ? "the write was accepted, but did not stick"
                       : "";
  history.repairs += result == WriteOutcome::kAccepted && writes.was_right ? 1 : 0;
  note_write(writes, result, attempt.may_interrupt, now);
  writes.was_right = writes.was_right || is_right;
}

}  // namespace

void note_reading(SettingHistory& history, const Row& row, Time now) {
  if (const std::string desired = to_string(row.desired); history.desired != desired) {
    history = {.desired = desired};
  }

  // What is lost while its device is down or away was not taken by an owner.
  history.was_right = history.was_right && row.status() != Status::kPending;
  if (row.status() == Status::kOk) {
    history.was_right = true;
    history.refusals = 0;
    history.failure.clear();
    if (now - history.last_write >= kQuietSpell) {
      history.strikes = 0;
    }
  }
}

void note_write(SettingHistory& history, WriteOutcome outcome, bool may_interrupt, Time now) {
  history.last_write = now;
  history.last_write_may_interrupt = may_interrupt;
  // A harmless write may have lost a race, and is tried again as soon as a refused one.
  const bool counts_as_refused = outcome == WriteOutcome::kRefused ||
                                 (outcome == WriteOutcome::kDidNotStick && !may_interrupt);
  history.refusals = counts_as_refused ? history.refusals + 1 : 0;
  if (outcome == WriteOutcome::kDidNotStick ||
      (outcome == WriteOutcome::kAccepted && history.was_right)) {
    ++history.strikes;
  }
}

bool is_contested(const SettingHistory& history) {
  return history.last_write_may_interrupt && history.strikes >= strikes_allowed(history);
}

bool is_often_repaired(const SettingHistory& history) {
  return history.strikes >= strikes_allowed(history) && !is_contested(history) &&
         history.failure.empty();
}

Time next_write(const SettingHistory& history) {
  if (history.refusals > 0) {
    return history.last_write + rung(kAfterRefusals, history.refusals - 1);
  }
  if (is_contested(history)) {
    return history.last_write + rung(kInFight, history.strikes - strikes_allowed(history));
  }
  if (!history.failure.empty()) {
    return history.last_write + kAfterLostWrite;
  }
  return is_often_repaired(history) ? history.last_write + kBetweenHarmlessRepairs : Time();
}

History after_resets(History history, const Nic& nic, std::set<Scope> reset_scopes) {
  if (nic.link && nic.link->index != history.link_index) {
    history = {.link_index = nic.link->index,
               .rdma_generation = history.rdma_generation,
               .move = history.move,
               .repairs = history.repairs,
               .settings = history.settings,
               .reached = history.reached};
    // A move that the new interface never saw has nothing to finish.
    history.move.admitted_goal.clear();
    history.move.state = std::min(history.move.state, MoveState::kHeld);
    reset_scopes.insert(Scope::kPort);
  }
  if (nic.rdma && nic.rdma->generation != history.rdma_generation) {
    history.rdma_generation = nic.rdma->generation;
    reset_scopes.insert(Scope::kRdmaDevice);
  }
  history.rival = reset_scopes.contains(Scope::kPort) ? Condition{} : history.rival;
  history.gids = reset_scopes.contains(Scope::kRdmaDevice) ? GidIndices{} : history.gids;
  if (!reset_scopes.empty()) {
    reset_scopes.insert(Scope::kCongestionControl);
  }
  std::erase_if(history.settings, [&](const auto& entry) {
    const auto& [setting, target] = entry.first;
    const bool is_there =
        target.empty() || target == kWayBackTarget ||
        contains(nic.uppers, target, [](const Link& upper) { return std::to_string(upper.index); });
    return !is_there || reset_scopes.contains(info_of(setting).scope);
  });
  return history;
}

History with_reached(History history, const Plan& plan, const Desired& desired) {
  std::erase_if(history.reached, [&](const auto& entry) {
    return desired.is_original || entry.second != goal_of(desired, entry.first);
  });
  for (const Row& row : plan.rows) {
    if (row.status() == Status::kOk && !plan.stale && !desired.is_original &&
        !history.reached.contains(row.setting)) {
      history.reached[row.setting] = goal_of(desired, row.setting);
    }
  }
  return history;
}

History with_all_reached(History history, const Desired& desired) {
  for (const SettingInfo& info : setting_table()) {
    history.reached[info.id] = goal_of(desired, info.id);
  }
  return history;
}

History learn(History history, const Plan& before, const Attempts& attempts, const Plan& after,
              const Policy& policy, Time now) {
  if (after.stale) {
    return history;
  }
  for (const Row& row : before.rows) {
    if (const auto attempt = attempts.find(row.setting); attempt != attempts.end()) {
      learn_from_write(history, row, attempt->second, read_back(after, row.setting), policy, now);
    }
  }
  for (const Row& row : after.rows) {
    note_reading(history.settings[subject_of(row, policy)], row, now);
    if (is_known(row.actual)) {
      history.last_values[row.setting] = to_string(row.actual);
    }
  }
  history.app_table = after.app_table;
  history.configured = history.configured || (policy.aim == Aim::kProfile && is_configured(after));
  return history;
}

History after_rollback(History history, const Attempts& way_back) {
  const bool has_interrupted =
      std::ranges::any_of(way_back, [](const auto& entry) { return entry.second.may_interrupt; });
  // To write these again is a change, though the port had them for a moment.
  std::erase_if(history.reached, [&](const auto& entry) { return way_back.contains(entry.first); });
  for (auto& [subject, writes] : history.settings) {
    if (way_back.contains(subject.setting) && writes.failure.empty()) {
      writes = {.desired = writes.desired};
    } else if (has_interrupted && !writes.failure.empty()) {
      writes.refusals = std::max(
          {writes.refusals, writes.strikes + kRefusalsForOneMinute - 1, kRefusalsForOneMinute});
    }
  }
  return history;
}

std::vector<Change> changes_between(const Plan& before, const Attempts& attempts,
                                    const Plan& after) {
  std::vector<Change> changes;
  for (const Row& row : before.rows) {
    const auto attempt = attempts.find(row.setting);
    if (attempt == attempts.end()) {
      continue;
    }
    const bool wrote = attempt->second.wrote;
    const Row* const now = read_back(after, row.setting);
    if (now != nullptr ? now->actual != row.actual || (wrote && now->status() == Status::kOk)
                       : wrote) {
      changes.push_back({row.setting, row.target, row.actual,
                         now != nullptr ? now->actual : row.desired, now != nullptr});
    }
  }
  return changes;
}

std::string goal_of_path(const Desired& desired) {
  SettingSet settings = path_settings();
  settings.insert({Setting::kTrafficClasses, Setting::kBuffers, Setting::kCnpPriority});
  return hash_of(
      join(settings, "\n", [&](Setting each) { return to_string(desired.value(each)); }));
}

SettingHistory history_of(Setting setting, const Plan& plan, const History& history,
                          const Policy& policy) {
  const Row* const row = find_row(plan.rows, setting);
  const auto found =
      row != nullptr ? history.settings.find(subject_of(*row, policy)) : history.settings.end();
  return found != history.settings.end() ? found->second : SettingHistory{};
}

}  // namespace rdma_qos
