#include <tuple>

#include <fmt/format.h>

#include "commands/doctor/diagnosis.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string subjects_of_findings(const FindingList& findings) {
  return join(grouped(findings, &Finding::subject), ", ", [](const FindingList& same) {
    return same[0].subject.empty() ? "host" : same[0].subject;
  });
}

/// Each different text once, with its subjects where it is not true of all.
std::string finding_field_lines(const FindingList& findings, std::string Finding::* field,
                                std::string_view label) {
  return join(grouped(findings, field), "", [&](const FindingList& same) {
    const std::string subjects = subjects_of_findings(same);
    return wrap(
        (subjects == subjects_of_findings(findings) ? "" : subjects + ": ") + same[0].*field, label,
        std::string(label.size(), ' '));
  });
}

/// Findings of one check, level and consequence.
std::string like_findings_text(const FindingList& findings, const Pen& pen) {
  const Finding& first = findings.front();
  const auto head = [&](std::string_view word, Ink ink) {
    const std::string title =
        fmt::format("{}: {} [{}]", word, subjects_of_findings(findings), first.check);
    return pen.draw(wrap(title, "", "  "), ink) +
           finding_field_lines(findings, &Finding::seen, "  seen: ");
  };
  if (first.check == "switch_agrees") {
    return head("ok", Ink::kGood);
  }
  const Ink ink = first.level == Finding::Level::kError    ? Ink::kBad
                  : first.level == Finding::Level::kAdvice ? Ink::kBold
                                                           : Ink::kWarning;
  return head(first.level == Finding::Level::kUnknown ? "could not tell" : name_of(first.level),
              ink) +
         finding_field_lines(findings, &Finding::why, "  why:  ") +
         finding_field_lines(findings, &Finding::fix, "  fix:  ");
}

std::string device_versions_table(const std::vector<DeviceFacts>& devices, const Pen& pen) {
  std::vector<std::vector<Cell>> rows(1);
  for (const char* title : {"NIC", "GROUP", "MODEL", "DRIVER", "VERSION", "FIRMWARE"}) {
    rows.front().push_back({title, Ink::kBold});
  }
  for (const DeviceFacts& device : devices) {
    std::vector<Cell>& row = rows.emplace_back();
    for (const std::string& text : {device.name, device.group, device.model, device.driver,
                                    device.driver_version, device.firmware_version}) {
      row.push_back({text.empty() ? "-" : text});
    }
  }
  const std::size_t columns = rows.front().size();
  return format_table(std::move(rows), pen, "", columns);
}

std::string diagnosis_closing_line(const Diagnosis& diagnosis, const Pen& pen) {
  const std::size_t errors = diagnosis.count(Finding::Level::kError);
  const std::size_t warnings = diagnosis.count(Finding::Level::kWarning);
  const std::size_t unknown = diagnosis.count(Finding::Level::kUnknown);
  std::string line = "Found no error and no warning";
  if (errors + warnings > 0) {
    line = fmt::format("Found {} and {}", count_of(errors, "error"), count_of(warnings, "warning"));
  } else if (unknown > 0) {
    line += " in what could be checked";
  }
  if (unknown > 0) {
    line += fmt::format("; {} could not be made", count_of(unknown, "check"));
  }
  if (diagnosis.devices.empty()) {
    line += "; there was no RoCE port to examine";
  }
  const bool is_fine = warnings + unknown == 0 && !diagnosis.devices.empty();
  return pen.draw(wrap(line + ".", "", "  "), errors > 0 ? Ink::kBad
                                              : is_fine  ? Ink::kGood
                                                         : Ink::kWarning);
}

}  // namespace

std::string diagnosis_text(const Diagnosis& diagnosis, const Pen& pen, bool quiet) {
  std::vector<std::string> parts;
  if (!quiet && !diagnosis.devices.empty()) {
    parts.push_back(device_versions_table(diagnosis.devices, pen));
  }
  // The last line counts blocks, as the reader does.
  Diagnosis shown{.devices = diagnosis.devices};
  const auto kind = [](const Finding& each) { return std::tie(each.level, each.check, each.why); };
  for (const FindingList& findings : grouped(diagnosis.findings, kind)) {
    shown.findings.push_back(findings.front());
    if (!quiet || findings.front().level != Finding::Level::kAdvice) {
      parts.push_back(like_findings_text(findings, pen));
    }
  }
  if (!quiet || !parts.empty()) {
    parts.push_back(diagnosis_closing_line(shown, pen));
  }
  return join(parts, "\n");
}

}  // namespace rdma_qos
