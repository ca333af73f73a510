#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

Finding::Level level_of_status(Status status, bool counts) {
  if (!counts || status <= Status::kOk) {
    return Finding::Level::kAdvice;
  }
  return verdict_of(status) == Verdict::kUnknown ? Finding::Level::kUnknown
                                                 : Finding::Level::kError;
}

std::string consequence_of_status(Status status, bool counts) {
  if (!counts) {
    return "the profile does not require it, so nothing checks or sets it";
  }
  return status == Status::kUnreadable
             ? "a setting that cannot be read may be wrong"
             : "the switches expect what the profile says; RDMA traffic that is marked, paused or "
               "slowed otherwise can be dropped under load";
}

std::string remedy_or_query(const Condition& condition) {
  return condition.remedy.empty() ? "rdma-qosd --query --verbose shows every setting"
                                  : condition.remedy;
}

void add_setting_findings(const std::string& subject, std::vector<Row> rows, bool nic_counts,
                          FindingList& findings) {
  const auto is_untagged = [](const Row& row) { return row.condition.cause == Cause::kUntagged; };
  if (const auto row = std::ranges::find_if(rows, is_untagged); row != rows.end()) {
    findings.push_back({Finding::Level::kError, "vlan", subject, row->condition.reason,
                        "PFC on another priority protects no RDMA traffic", row->condition.remedy});
    rows.erase(row);
  }
  for (const auto& [condition, setting_counts, settings] : problems_in(rows)) {
    const bool counts = nic_counts && setting_counts;
    if (!counts && condition.remedy.empty()) {
      continue;
    }
    findings.push_back({level_of_status(condition.status, counts), "setting", subject,
                        fmt::format("{} ({}: {})", join(settings, "; "), name_of(condition.status),
                                    condition.reason),
                        consequence_of_status(condition.status, counts),
                        remedy_or_query(condition)});
  }
}

void add_nic_findings(const NicReport& nic, FindingList& findings) {
  const Status status = nic.condition.status;
  const bool is_unmanaged = status == Status::kUnmanaged;
  if (is_unmanaged && nic.group.empty()) {
    return;
  }
  if (status != Status::kOk) {
    findings.push_back({level_of_status(status, nic.counts), "nic", nic.name,
                        fmt::format("{}: {}", name_of(status), nic.condition.reason),
                        "the profile names it, but it does not get the profile's settings",
                        remedy_or_query(nic.condition)});
  }
  if (is_unmanaged) {
    return;
  }
  add_setting_findings(nic.name, nic.settings.rows, nic.counts, findings);
  if (!nic.settings.short_buffer.empty()) {
    findings.push_back(
        {Finding::Level::kError, "buffer", nic.name, nic.settings.short_buffer,
         "what is still on the wire after a pause frame has no room, and is dropped",
         "set buffers in the group, with at least that size for the lossless priorities"});
  } else if (!nic.warning.empty()) {
    findings.push_back({Finding::Level::kWarning, "profile", nic.name, nic.warning,
                        "this is as the profile says, but probably not as it was meant",
                        "change the profile"});
  }
}

}  // namespace

FindingList check_settings(const CheckContext& host) {
  FindingList findings;
  for (const NicReport& nic : host.report.nics) {
    add_nic_findings(nic, findings);
  }
  add_setting_findings("", host.report.host.rows, true, findings);
  for (const GroupProblem& problem : host.report.groups) {
    findings.push_back({Finding::Level::kError, "group", problem.group, problem.condition.reason,
                        "a port that the group should have goes without its settings, or one that "
                        "it should not have gets them",
                        remedy_or_query(problem.condition)});
  }
  return findings;
}

}  // namespace rdma_qos
