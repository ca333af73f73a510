#include "rdma_qos/model/report.hpp"

#include <algorithm>
#include <tuple>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

std::string_view name_of(Trigger trigger) {
  return name_among<Trigger::kRestore>(trigger, "periodic check", "link event", "dcb event",
                                       "device added", "reload", "start", "once", "restore");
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

bool NicReport::is_held() const {
  return status() == Status::kPending && !settings.held_by.empty() &&
         std::ranges::all_of(settings.rows, [](const Row& row) {
           return !row.counts || row.status() <= Status::kUnreadable ||
                  row.condition.cause == Cause::kHeld;
         });
}

bool is_held(const Report& report) {
  Report rest = report;
  return std::erase_if(rest.nics, std::mem_fn(&NicReport::is_held)) > 0 &&
         verdict_of(rest) != Verdict::kWrong;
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
  return !report.host.changes.empty() || std::ranges::any_of(report.nics, [](const NicReport& nic) {
    return !nic.settings.changes.empty();
  });
}

bool has_steps(const Report& report) {
  return !report.host.steps.empty() || std::ranges::any_of(report.nics, [](const NicReport& nic) {
    return !nic.settings.steps.empty();
  });
}

Value SettingsReport::actual(Setting setting) const {
  const Row* const row = find_row(rows, setting);
  return row != nullptr ? row->actual : value_in(unmanaged, setting);
}

std::vector<Problem> problems_in(std::vector<Row> rows) {
  std::erase_if(rows, [](const Row& row) { return row.status() <= Status::kOk; });
  const auto cause = [](const Row& row) { return std::tie(row.condition, row.counts); };
  return transformed(grouped(rows, cause), [](const std::vector<Row>& same) {
    return Problem{same[0].condition, same[0].counts,
                   transformed(same, [](const Row& row) { return describe(row); })};
  });
}

}  // namespace rdma_qos
