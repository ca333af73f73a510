#pragma once

#include "rdma_qos/reconcile/history.hpp"

namespace rdma_qos {

/// Brings a history up to date with a fresh read of its setting.
void note_reading(SettingHistory& history, const Row& row, Time now);

enum class WriteOutcome { kRefused, kDidNotStick, kAccepted };

void note_write(SettingHistory& history, WriteOutcome outcome, bool may_interrupt, Time now);

/// A move was taken back. What that undid is no fight, and a further try would bounce the link
/// twice.
void note_rollback(SettingHistory& history, bool was_put_back, bool has_interrupted);

/// Whether the setting has been repaired so often that someone else must be changing it.
bool is_contested(const SettingHistory& history);
/// The earliest time for the next write.
Time next_write(const SettingHistory& history);

}  // namespace rdma_qos
