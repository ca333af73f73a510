#include <algorithm>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/report.hpp"

namespace rdma_qos {
namespace {

std::string paragraphs(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, "\n");
}

std::string closing_line(const Report& report, const Pen& pen) {
  const Verdict verdict = verdict_of(report);
  const Ink ink = verdict == Verdict::kInSync    ? Ink::kGood
                  : verdict == Verdict::kUnknown ? Ink::kWarning
                                                 : Ink::kBad;
  if (report.restoring) {
    return pen.draw(verdict == Verdict::kInSync ? "All is as it was before the first change.\n"
                                                : "Not all is as it was before the first change.\n",
                    ink);
  }
  const bool has_groups =
      !report.groups.empty() || std::ranges::any_of(report.nics, [](const NicReport& nic) {
        return nic.status() != Status::kUnmanaged;
      });
  std::string line = has_groups || !report.host.rows.empty()
                         ? summary(report)
                         : "No NIC here is in a group of the profile";
  unsigned repairs = report.host.repairs;
  for (const NicReport& nic : report.nics) {
    repairs += nic.settings.repairs;
  }
  if (repairs > 0) {
    line += "; " + count_of(repairs, "repair") + " since boot";
  }
  if (report.daemon_running == false) {
    line += "; the daemon is not running";
  }
  return pen.draw(wrap(line + ".", "", "  "), ink);
}

}  // namespace

std::string report_text(const Report& report, const Pen& pen, bool in_detail) {
  if (report.restoring && !in_detail) {
    return paragraphs(
        {changes_made(report), problem_notes(report, pen), closing_line(report, pen)});
  }
  return paragraphs({changes_made(report),
                     in_detail ? detail_view(report, pen) : overview_table(report, pen),
                     problem_notes(report, pen), closing_line(report, pen)});
}

std::string dry_run_text(const Report& report, const Pen& pen) {
  // The steps say all there is to say of a plain difference.
  Report rest = report;
  const auto is_drift = [](const Row& row) { return row.status() == Status::kDrift; };
  std::erase_if(rest.host.rows, is_drift);
  for (NicReport& nic : rest.nics) {
    std::erase_if(nic.settings.rows, is_drift);
  }
  return paragraphs({has_steps(report) ? steps_planned(report, pen) : "Nothing would be changed.\n",
                     problem_notes(rest, pen),
                     report.observing && has_steps(report)
                         ? "The profile's mode is observe, so none of this is done.\n"
                         : ""});
}

}  // namespace rdma_qos
