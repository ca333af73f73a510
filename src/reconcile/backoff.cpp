#include "reconcile/backoff.hpp"

#include <algorithm>
#include <array>

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

/// A refusal often passes, as while a device starts up.
constexpr std::array<Duration, 9> kAfterRefusals{1s, 2s, 4s, 15s, 1min, 2min, 4min, 8min, 10min};
/// Each round of a fight bounces the link twice, once for each side, so 20 minutes between repairs
/// is one bounce in 10.
constexpr std::array<Duration, 5> kInFight{1min, 2min, 4min, 8min, 20min};
constexpr Duration kQuietSpell = kInFight.back();
constexpr Duration kAfterLostWrite = 1s;

unsigned strikes_allowed(const SettingHistory& history) {
  return history.last_write_may_interrupt ? 2 : 5;
}

template <std::size_t Count>
Duration rung(const std::array<Duration, Count>& ladder, unsigned index) {
  return ladder[std::min<std::size_t>(index, Count - 1)];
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
  history.refusals = outcome == WriteOutcome::kRefused ? history.refusals + 1 : 0;
  if (outcome == WriteOutcome::kDidNotStick ||
      (outcome == WriteOutcome::kAccepted && history.was_right)) {
    ++history.strikes;
  }
}

void note_rollback(SettingHistory& history, bool was_put_back, bool has_interrupted) {
  constexpr unsigned kRefusalsForOneMinute = 5;
  if (was_put_back && history.failure.empty()) {
    history = {.desired = history.desired};
  }
  if (has_interrupted && !history.failure.empty()) {
    history.refusals = std::max(
        {history.refusals, history.strikes + kRefusalsForOneMinute - 1, kRefusalsForOneMinute});
  }
}

bool is_contested(const SettingHistory& history) {
  return history.strikes >= strikes_allowed(history);
}

Time next_write(const SettingHistory& history) {
  if (history.refusals > 0) {
    return history.last_write + rung(kAfterRefusals, history.refusals - 1);
  }
  if (is_contested(history)) {
    return history.last_write + rung(kInFight, history.strikes - strikes_allowed(history));
  }
  return history.failure.empty() ? Time() : history.last_write + kAfterLostWrite;
}

}  // namespace rdma_qos
