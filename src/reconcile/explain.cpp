#include "reconcile/explain.hpp"

#include "rdma_qos/reconcile/other_owners.hpp"
#include "reconcile/learn.hpp"

namespace rdma_qos {
namespace {

/// Null if it waits for nothing but its own backoff.
const Wait* wait_of(Setting setting, const Decision& decision) {
  const auto wait = decision.waits.find(setting);
  return wait != decision.waits.end() && !decision.backing_off.contains(setting) ? &wait->second
                                                                                 : nullptr;
}

/// Never, unless only its own failure or fight keeps a setting from being written.
Time retry_of(const Row& row, const SettingHistory& writes, const Decision& decision) {
  const bool has_trouble = !writes.failure.empty() || is_contested(writes);
  return row.status() == Status::kDrift && has_trouble && wait_of(row.setting, decision) == nullptr
             ? next_write(writes)
             : kNever;
}

/// The report gives the profile's values, and all the steps to them.
void show_whole_way(const Plan& whole_way, SettingsReport& settings) {
  const Row* const last = find_row(whole_way.rows, Setting::kDscpMap);
  const auto row = std::ranges::find(settings.rows, Setting::kDscpMap, &Row::setting);
  if (last == nullptr || row == settings.rows.end()) {
    return;
  }
  row->desired = last->desired;
  if (row->status() == Status::kOk) {
    row->condition = {Status::kPending, "it keeps the old class lossless until the ToS has changed",
                      "", settings.held_by.empty() ? Cause::kOther : Cause::kHeld};
  }
  std::ranges::copy_if(whole_way.steps, std::back_inserter(settings.steps),
                       [](const Step& step) { return step.serves.contains(Setting::kDscpMap); });
}

}  // namespace

void await(const Plan& plan, const Decision& decision, const History& history, const Policy& policy,
           Revisit& revisit) {
  for (const Row& row : plan.rows) {
    revisit.at = std::min(revisit.at,
                          retry_of(row, history_of(row.setting, plan, history, policy), decision));
  }
  for (const auto& [setting, wait] : decision.waits) {
    revisit.at = std::min(revisit.at, wait.revisit.at);
    revisit.is_brief = revisit.is_brief || wait.revisit.is_brief;
    std::ranges::copy_if(
        wait.revisit.awaited, std::back_inserter(revisit.awaited),
        [&](const Awaited& awaited) { return !contains(revisit.awaited, awaited); });
  }
  for (const auto& [path, is_expected] : plan.awaited) {
    revisit.awaited.push_back(
        {is_expected ? Awaited::Kind::kPath : Awaited::Kind::kUnlikelyPath, path});
  }
}

void explain(Plan plan, const Plan& whole_way, const Decision& decision, const History& history,
             const Policy& policy, Kernel& kernel, SettingsReport& settings) {
  for (Row& row : plan.rows) {
    if (row.status() != Status::kDrift) {
      continue;
    }
    const SettingHistory writes = history_of(row.setting, plan, history, policy);
    const Wait* const wait = wait_of(row.setting, decision);
    if (const std::optional<Condition> failure =
            failure_in(kernel, writes, wait != nullptr, plan.other_owners)) {
      if (const Time retry = retry_of(row, writes, decision);
          retry < settings.next_attempt.value_or(kNever)) {
        settings.next_attempt = retry;
      }
      row.condition = *failure;
    } else if (wait != nullptr) {
      row.condition = wait->condition;
      settings.held_by = wait->held_by.empty() ? settings.held_by : wait->held_by;
    } else if (row.condition.reason.empty()) {
      row.condition.reason = "it differs from the profile";
    }
  }
  settings.rows = std::move(plan.rows);
  settings.unmanaged = std::move(plan.unmanaged);
  settings.unread = std::move(plan.unread);
  settings.short_buffer = plan.short_buffer;
  settings.steps = std::move(plan.steps);
  settings.repairs = history.repairs;
  settings.other_owners = plan.other_owners;
  show_whole_way(whole_way, settings);
}

}  // namespace rdma_qos
