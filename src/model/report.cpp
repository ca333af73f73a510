#include "rdma_qos/model/report.hpp"

#include <algorithm>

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

std::vector<Problem> problems_in(const std::vector<Row>& rows) {
  std::vector<Problem> problems;
  for (const Row& row : rows) {
    const auto same = std::ranges::find_if(problems, [&](const Problem& other) {
      return other.condition == row.condition && other.counts == row.counts;
    });
    if (row.status() > Status::kOk) {
      (same != problems.end() ? *same : problems.emplace_back(Problem{row.condition, row.counts}))
          .settings.push_back(describe(row));
    }
  }
  return problems;
}

}  // namespace rdma_qos
