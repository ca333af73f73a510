#include "reconcile/explain.hpp"

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/reconcile/other_owners.hpp"
#include "reconcile/learn.hpp"
#include "reconcile/move.hpp"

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
  return row.status() == Status::kDrift && next_write(writes) != Time() &&
                 wait_of(row.setting, decision) == nullptr
             ? next_write(writes)
             : kNever;
}

Condition naming_suspects(const Condition& condition, Setting setting, const Plan& plan,
                          const Member& member, Kernel& kernel) {
  std::vector<Condition> owners = plan.other_owners;
  for (const Owner& owner : owners_of({setting}, kernel, member)) {
    owners.push_back({.reason = owner.name, .remedy = owner.remedy});
  }
  return owners.empty()
             ? condition
             : Condition{condition.status,
                         condition.reason + "; suspect " + join(owners, " or ", &Condition::reason),
                         join(owners, "; ", &Condition::remedy)};
}

/// Why a setting that differs is `failed` or `contested`, or its repair put off; empty if it is
/// not.
std::optional<Condition> failure_in(const Plan& plan, Setting setting,
                                    const SettingHistory& history, bool is_waiting,
                                    const Member& member, Kernel& kernel) {
  const auto with_suspects = [&](const Condition& condition) {
    return naming_suspects(condition, setting, plan, member, kernel);
  };
  if (history.refusals > 0) {
    // Another program cannot make a driver refuse, but a firmware agent can.
    const Condition refused{Status::kFailed, history.failure,
                            "if it lasts, update the firmware, or say keep in the profile. "
                            "journalctl -k may have the driver's reason",
                            history.refusals <= 2 && !history.last_write_may_interrupt
                                ? Cause::kRetrying
                                : Cause::kOther};
    return plan.other_owners.empty() ? refused : with_suspects(refused);
  }
  if (!history.failure.empty()) {
    return with_suspects({Status::kFailed, history.failure,
                          "turn off the firmware's own DCBX or QoS with the vendor's tool, or say "
                          "keep in the profile"});
  }
  if ((is_contested(history) && is_waiting) || kernel.now() < next_write(history)) {
    return with_suspects(
        {is_contested(history) ? Status::kContested : Status::kPending,
         "something else keeps changing it back",
         "find the script, udev rule or agent that sets it, or say keep in the profile"});
  }
  return std::nullopt;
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

std::string stranded_connections(const SettingValues& path, const SettingValues& target,
                                 const VisitContext& context) {
  const Member& port = context.member;
  const std::optional<Tos> tos = class_of(path);
  const PrioritySet dropped = pfc_of(path) - pfc_of(target);
  const std::optional<Priority> priority = priority_of_class(path);
  const bool loses_class =
      tos && protects(path, *tos, port) &&
      losslessness_of(with_class(target, *tos), path, port) != Losslessness::kLossless;
  // Connections follow a DSCP that is given another priority.
  const bool takes_class_along = !loses_class && priority && dropped.contains(*priority);
  const Holder holder = (loses_class || !dropped.empty()) && !takes_class_along
                            ? holder_of_wire(port.nic, context.host.topology, context.kernel)
                            : Holder{};
  if (!holder) {
    return "";
  }
  const bool is_priority = !dropped.empty();
  const std::string safe_way =
      port.desired.is_original ? "restore"
      : !loses_class           ? "apply it"
                     : fmt::format("list both {}, move rdma, and drop the old one",
                                   is_priority ? "priorities in pfc" : "DSCPs in dscp_map");
  return fmt::format(
      "the change {} connections on {}, which is then no longer lossless: the port is in use by "
      "{}. A connection keeps its class. The safe way is to {} when those connections have ended",
      loses_class ? "leaves" : "may leave older",
      is_priority ? "priority " + to_string(dropped)
                  : fmt::format("DSCP {}", dscp_of(tos.value_or(Tos())).value()),
      holder.description, safe_way);
}

}  // namespace

void await(const Plan& plan, const Decision& decision, const History& history, const Policy& policy,
           Revisit& revisit) {
  // The way back can clear the way forward.
  const Time soon = policy.visit_began + std::chrono::seconds(2);
  revisit.at = std::min(revisit.at, decision.runs_any() ? soon : kNever);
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
    if (wait != nullptr && wait->kind == Wait::Kind::kRival) {
      row.condition = wait->condition;
    } else if (const std::optional<Condition> failure =
                   failure_in(plan, row.setting, writes, wait != nullptr, policy.member, kernel)) {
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

std::string warning_about(const Plan& plan, const History& history, const Policy& policy,
                          Kernel& kernel) {
  for (const Row& row : plan.rows) {
    if (is_often_repaired(history_of(row.setting, plan, history, policy))) {
      const Condition fight{
          .reason = fmt::format("something else keeps changing {}, which is repaired each time",
                                name_of(row.setting))};
      return naming_suspects(fight, row.setting, plan, policy.member, kernel).reason;
    }
  }
  return plan.warning;
}

std::vector<std::string> cautions_about(const Plan& plan, const SettingValues& target,
                                        bool takes_bond_down, const VisitContext& context) {
  const Nic& nic = context.member.nic;
  std::vector<std::string> cautions{
      std::ranges::any_of(plan.steps, changes_path)
          ? stranded_connections(path_of(plan), target, context)
          : "",
      takes_bond_down ? fmt::format("it is the last live member of {}, so the whole bond goes down",
                                    std::ranges::find(nic.uppers, nic.bond, &Link::index)->name)
                      : ""};
  std::erase(cautions, "");
  return cautions;
}

}  // namespace rdma_qos
