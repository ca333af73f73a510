#include <array>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/report.hpp"

namespace rdma_qos {
namespace {

struct Column {
  std::string_view title;
  Setting setting;
  /// Another setting that is shown here when it is the worse of the two.
  std::optional<Setting> partner;
};

constexpr std::array kColumns{
    Column{"TRUST", Setting::kTrust},       Column{"PFC", Setting::kPfc},
    Column{"PAUSE", Setting::kGlobalPause}, Column{"ECN", Setting::kEcnRp, Setting::kEcnNp},
    Column{"CNP", Setting::kCnpDscp},       Column{"TOS", Setting::kCmaRoceTos},
    Column{"FORCED", Setting::kForceTos},
};
constexpr std::size_t kNameColumns = 3;

std::string brief(const Value& value) {
  const auto* const switches = std::get_if<PrioritySwitches>(&value);
  if (switches == nullptr) {
    return to_string(value);
  }
  // --once reads only the priorities that it sets.
  if ((switches->on | switches->off) == PrioritySet::all()) {
    return to_string(switches->on);
  }
  return switches->on.empty() ? "?" : to_string(switches->on) + ",?";
}

Cell cell_for(const Column& column, const SettingsReport& findings) {
  const Row* shown = nullptr;
  for (const Row& row : findings.rows) {
    if ((row.setting == column.setting || row.setting == column.partner) &&
        (shown == nullptr || row.status() > shown->status())) {
      shown = &row;
    }
  }
  if (shown == nullptr) {
    const auto value = findings.unmanaged.find(column.setting);
    return {value == findings.unmanaged.end() ? "" : brief(value->second), Ink::kFaint};
  }
  if (shown->status() == Status::kOk) {
    return {brief(shown->actual)};
  }
  const Ink ink = ink_for(shown->status(), shown->counts);
  if (is_known(shown->actual)) {
    return {brief(shown->actual) + "!", ink};
  }
  return {shown->status() == Status::kUnsupported ? "-" : "?", ink};
}

std::vector<Cell> row_for(const NicReport& nic, const std::string& indent) {
  std::vector<Cell> row{{indent + nic.name},
                        {nic.group.empty() ? "-" : nic.group},
                        {nic.rdma_device.empty() ? "-" : nic.rdma_device}};
  for (const Column& column : kColumns) {
    row.push_back(cell_for(column, nic.settings));
  }
  row.push_back({std::string(name_of(nic.status())), ink_for(nic.status(), nic.counts)});
  return row;
}

void add_vf_rows(const Report& report, const NicReport& pf, std::vector<std::vector<Cell>>& rows) {
  std::map<std::pair<Status, std::string>, std::size_t> unremarkable;
  std::vector<std::vector<Cell>> wrong;
  for (const NicReport& vf : report.nics) {
    if (vf.parent == pf.name && vf.status() <= Status::kOk) {
      ++unremarkable[{vf.status(), vf.group}];
    } else if (vf.parent == pf.name) {
      wrong.push_back(row_for(vf, "  "));
    }
  }
  for (const auto& [kind, count] : unremarkable) {
    const auto& [status, group] = kind;
    std::vector<Cell>& row = rows.emplace_back(kNameColumns + kColumns.size() + 1);
    row[0] = {"  " + count_of(count, "VF")};
    row[1] = {group.empty() ? "-" : group};
    row.back() = {std::string(name_of(status)), ink_for(status, true)};
  }
  rows.insert(rows.end(), wrong.begin(), wrong.end());
}

}  // namespace

std::string overview_table(const Report& report, const Pen& pen) {
  std::vector<std::vector<Cell>> rows{
      {{"NIC", Ink::kBold}, {"GROUP", Ink::kBold}, {"RDMA", Ink::kBold}}};
  for (const Column& column : kColumns) {
    rows.front().push_back({std::string(column.title), Ink::kBold});
  }
  rows.front().push_back({"STATUS", Ink::kBold});
  for (const NicReport& nic : report.nics) {
    const bool is_under_its_pf =
        !nic.parent.empty() && contains(report.nics, nic.parent, &NicReport::name);
    if (!is_under_its_pf) {
      rows.push_back(row_for(nic, ""));
      add_vf_rows(report, nic, rows);
    }
  }
  return report.nics.empty() ? "" : format_table(rows, pen, "", kNameColumns);
}

std::string summary(const Report& report) {
  std::size_t ports = 0;
  std::size_t vfs = 0;
  std::map<Status, std::size_t> others;
  for (const NicReport& nic : report.nics) {
    if (nic.status() == Status::kOk) {
      ++(nic.parent.empty() ? ports : vfs);
    } else if (nic.counts && nic.status() != Status::kUnmanaged) {
      ++others[nic.status()];
    }
  }
  std::string line = fmt::format("{}{} in sync", count_of(ports, "port"),
                                 vfs == 0 ? "" : " and " + count_of(vfs, "VF"));
  for (const auto& [status, count] : others) {
    line += fmt::format(", {} {}", count, status == Status::kDrift ? "drifted" : name_of(status));
  }
  if (const Status host = status_of(report.host); host != Status::kOk) {
    line += fmt::format(", host settings {}", host == Status::kDrift ? "drifted" : name_of(host));
  }
  if (!report.groups.empty()) {
    line +=
        fmt::format(", {} with the wrong number of ports", count_of(report.groups.size(), "group"));
  }
  return report.observing ? line + " (observing only)" : line;
}

}  // namespace rdma_qos
