#include "rdma_qos/output/audit.hpp"

#include <fmt/format.h>

namespace rdma_qos {
namespace {

LogEntry entry_about(const NicReport& nic, Trigger trigger, Severity severity, std::string_view id,
                     const std::string& text) {
  const std::string subject =
      nic.name.empty() ? (nic.group.empty() ? "host" : "group " + nic.group) : nic.name;
  return {severity,
          fmt::format("{}: {}", subject, text),
          id,
          {{"INTERFACE", nic.name},
           {"RDMA_DEVICE", nic.rdma_device},
           {"PCI_ADDRESS", nic.pci},
           {"QOS_GROUP", nic.group},
           {"TRIGGER", std::string(name_of(trigger))}}};
}

LogEntry problem_entry(const NicReport& nic, Trigger trigger, const Condition& condition,
                       bool counts, const std::string& what) {
  Severity severity =
      counts && condition.status != Status::kPending ? Severity::kWarning : Severity::kInfo;
  std::string_view id = message_id::kNotInSync;
  if (condition.status == Status::kFailed) {
    severity = Severity::kError;
    id = message_id::kFailed;
  } else if (condition.status == Status::kContested) {
    id = message_id::kContested;
  }
  LogEntry entry =
      entry_about(nic, trigger, severity, id,
                  fmt::format("{}{}: {}{}{}", what, name_of(condition.status), condition.reason,
                              condition.remedy.empty() ? "" : ". Remedy: ", condition.remedy));
  entry.fields.emplace_back("QOS_STATUS", name_of(condition.status));
  return entry;
}

LogEntry with_values(LogEntry entry, Setting setting, const Value& actual, const Value& desired) {
  entry.fields.insert(entry.fields.end(), {{"SETTING", std::string(name_of(setting))},
                                           {"ACTUAL_VALUE", to_string(actual)},
                                           {"DESIRED_VALUE", to_string(desired)}});
  return entry;
}

LogEntry row_entry(const NicReport& nic, Trigger trigger, const Row& row) {
  const std::string what = describe(row) + (is_known(row.actual) ? "; " : " is ");
  return with_values(problem_entry(nic, trigger, row.condition, row.counts, what), row.setting,
                     row.actual, row.desired);
}

LogEntry recovery_entry(const NicReport& nic, Trigger trigger, const Row& row) {
  LogEntry entry = entry_about(
      nic, trigger, Severity::kInfo, message_id::kRecovered,
      fmt::format("{} is as desired now, without our writing it", name_of(row.setting)));
  entry.fields.emplace_back("SETTING", name_of(row.setting));
  return entry;
}

}  // namespace

std::string describe(const Change& change) {
  return fmt::format("{} changed from {} to {}{}", name_of(change.setting), in_words(change.from),
                     in_words(change.to),
                     change.was_read_back ? "" : ", but could not be read back yet");
}

LogEntry change_entry(const NicReport& nic, Trigger trigger, const Change& change) {
  LogEntry entry = entry_about(nic, trigger, Severity::kNotice, message_id::kChanged,
                               fmt::format("{} ({})", describe(change), name_of(trigger)));
  entry.fields.insert(entry.fields.end(), {{"SETTING", std::string(name_of(change.setting))},
                                           {"OLD_VALUE", to_string(change.from)},
                                           {"NEW_VALUE", to_string(change.to)}});
  return entry;
}

LogEntry notice_entry(const NicReport& nic, Trigger trigger, const Notice& notice) {
  if (!notice.change) {
    return entry_about(nic, trigger, Severity::kWarning, message_id::kCaution, notice.text);
  }
  return with_values(
      entry_about(nic, trigger, Severity::kInfo, message_id::kWriting, "about to " + notice.text),
      notice.change->setting, notice.change->from, notice.change->to);
}

std::vector<LogEntry> AuditTrail::entries_for(const NicReport& nic, Trigger trigger) {
  const std::vector<Change>& changes = nic.settings.changes;
  std::vector<LogEntry> entries = transformed(
      changes, [&](const Change& change) { return change_entry(nic, trigger, change); });
  // A whole NIC is pending only for a moment, while it gets its name.
  const bool is_news = nic.condition.status > Status::kPending ||
                       nic.condition.status == Status::kUnreadable ||
                       (nic.condition.status == Status::kUnmanaged && !nic.group.empty());
  if (condition_ != nic.condition && is_news) {
    entries.push_back(problem_entry(nic, trigger, nic.condition, nic.counts, ""));
  }
  if (warning_ != nic.warning && !nic.warning.empty()) {
    entries.push_back(entry_about(nic, trigger, Severity::kWarning, {}, nic.warning));
  }
  condition_ = nic.condition;
  warning_ = nic.warning;

  for (const Row& row : nic.settings.rows) {
    if (row.status() == Status::kOk) {
      const bool is_ours = contains(changes, row.setting, &Change::setting);
      if (problems_.erase(row.setting) != 0 && !is_ours && (row.counts || nic.parent.empty())) {
        entries.push_back(recovery_entry(nic, trigger, row));
      }
    } else if (row.counts || nic.parent.empty()) {
      // A row that does not count is logged for the port only, and not for each of its VFs.
      // A held change is logged once, even if another job takes over the hold.
      const Condition& before = problems_[row.setting];
      if (before != row.condition &&
          (before.cause != Cause::kHeld || row.condition.cause != Cause::kHeld)) {
        entries.push_back(row_entry(nic, trigger, row));
      }
      problems_[row.setting] = row.condition;
    }
  }
  return entries;
}

}  // namespace rdma_qos
