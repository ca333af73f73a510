#pragma once

#include "reconcile/decide.hpp"

namespace rdma_qos {

// Everything here is a pure function of its arguments.

/// Brings a history up to date with a fresh read of its setting.
void note_reading(SettingHistory& history, const Row& row, Time now);

enum class WriteOutcome { kRefused, kDidNotStick, kAccepted };

void note_write(SettingHistory& history, WriteOutcome outcome, bool may_interrupt, Time now);

/// Whether the setting has been repaired so often that someone else must be changing it.
bool is_contested(const SettingHistory& history);
/// The same for a setting whose repair disturbs nothing, and is therefore always made.
bool is_often_repaired(const SettingHistory& history);
/// The earliest time for the next write.
Time next_write(const SettingHistory& history);

/// What became of the steps that serve one setting.
struct Attempt {
  std::string refusal;
  bool may_interrupt = false;
  /// A step of it reached the kernel and was accepted.
  bool wrote = false;
};
using Attempts = std::map<Setting, Attempt>;

/// Starts afresh what a new interface, a new RDMA device or `reset_scopes` has made void.
History after_resets(History history, const Nic& nic, std::set<Scope> reset_scopes);

/// What a plan for the profile's own values shows that the port has reached.
History with_reached(History history, const Plan& plan, const Desired& desired);
/// As if the port had had all of them.
History with_all_reached(History history, const Desired& desired);

/// Learns from the writes that were made between two reads, and from the second read.
History learn(History history, const Plan& before, const Attempts& attempts, const Plan& after,
              const Policy& policy, Time now);
/// What these writes undid is no fight, and to try the move again would bounce the link twice.
History after_rollback(History history, const Attempts& way_back);

/// What the writes between two reads did.
std::vector<Change> changes_between(const Plan& before, const Attempts& attempts,
                                    const Plan& after);

/// What a profile asks of the path and of what moves with it, as text to compare.
std::string goal_of_path(const Desired& desired);

/// Of the subject that the plan's row for a setting is about.
SettingHistory history_of(Setting setting, const Plan& plan, const History& history,
                          const Policy& policy);

}  // namespace rdma_qos
