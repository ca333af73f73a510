#include "rdma_qos/model/report.hpp"

#include <algorithm>

namespace rdma_qos {
namespace {

template <typename Predicate>
bool any_findings(const Report& report, Predicate predicate) {
  return predicate(report.host) || std::ranges::any_of(report.nics, [&](const NicReport& nic) {
           return predicate(nic.settings);
         });
}

}  // namespace

std::string_view name_of(Trigger trigger) {
  switch (trigger) {
    case Trigger::kPeriodicCheck:
      return "periodic check";
    case Trigger::kLinkEvent:
      return "link event";
    case Trigger::kDcbEvent:
      return "dcb event";
    case Trigger::kDeviceAdded:
      return "device added";
    case Trigger::kReload:
      return "reload";
    case Trigger::kStart:
      return "start";
    case Trigger::kOnce:
      return "once";
    case Trigger::kRestore:
      return "restore";
  }
  return {};
}

Status status_of(const SettingsReport& findings) {
  Status worst = Status::kOk;
  for (const Row& row : findings.rows) {
    if (row.counts) {
      worst = std::max(worst, row.status());
    }
  }
  return worst;
}

Status NicReport::status() const {
  return condition.status == Status::kUnmanaged ? Status::kUnmanaged
                                                : std::max(condition.status, status_of(settings));
}

Verdict verdict_of(Status status) {
  if (status <= Status::kOk) {
    return Verdict::kInSync;
  }
  return status == Status::kUnreadable ? Verdict::kUnknown : Verdict::kWrong;
}

Verdict verdict_of(const Report& report) {
  Status worst = status_of(report.host);
  for (const NicReport& nic : report.nics) {
    if (nic.counts) {
      worst = std::max(worst, nic.status());
    }
  }
  return report.groups.empty() ? verdict_of(worst) : Verdict::kWrong;
}

bool has_changes(const Report& report) {
  return any_findings(report,
                      [](const SettingsReport& findings) { return !findings.changes.empty(); });
}

bool has_steps(const Report& report) {
  return any_findings(report,
                      [](const SettingsReport& findings) { return !findings.steps.empty(); });
}

Value SettingsReport::actual(Setting setting) const {
  const Row* const row = find_row(rows, setting);
  return row != nullptr ? row->actual : value_in(unmanaged, setting);
}

}  // namespace rdma_qos
