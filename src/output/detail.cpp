#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/report.hpp"

namespace rdma_qos {
namespace {

using Table = std::vector<std::vector<Cell>>;

/// A longer value goes on lines of its own.
constexpr std::size_t kWidestValue = 30;

std::string with_tos_parts(const Value& value) {
  if (const Tos* const tos = std::get_if<Tos>(&value)) {
    return fmt::format("{} (DSCP {}, ECN bits {:02b})", tos->value(), dscp_of(*tos).value(),
                       ecn_bits(*tos));
  }
  return in_words(value);
}

std::string settings_table(const SettingsReport& findings, const Pen& pen) {
  Table rows{{{"SETTING", Ink::kBold},
              {"DESIRED", Ink::kBold},
              {"ACTUAL", Ink::kBold},
              {"STATUS", Ink::kBold}}};
  std::string long_values;
  const auto cell = [&](Setting setting, std::string_view which, const Value& value, Ink ink) {
    const std::string text = with_tos_parts(value);
    if (text.size() <= kWidestValue) {
      return Cell{text, ink};
    }
    long_values += wrap(fmt::format("{} {}: {}", which, name_of(setting), text), "  ", "    ");
    return Cell{"see below", ink};
  };
  for (const Row& row : findings.rows) {
    const Ink ink = ink_for(row.status(), row.counts);
    rows.push_back(
        {{std::string(name_of(row.setting))},
         cell(row.setting, "desired", row.desired, Ink::kPlain),
         cell(row.setting, "actual", row.actual, row.status() == Status::kOk ? Ink::kPlain : ink),
         {fmt::format("{}{}", name_of(row.status()),
                      row.source == Source::kDriver ? " (driver)" : ""),
          ink}});
  }
  for (const auto& [setting, value] : findings.unmanaged) {
    // The table by priority shows these two.
    if (setting != Setting::kBuffers && setting != Setting::kTrafficClasses) {
      rows.push_back({{std::string(name_of(setting))},
                      {"-", Ink::kFaint},
                      cell(setting, "actual", value, Ink::kFaint),
                      {"left alone", Ink::kFaint}});
    }
  }
  return rows.size() == 1 ? "" : format_table(rows, pen, "  ") + long_values;
}

/// A number about the class or buffer that holds a priority.
template <typename Holders, typename NumberOf>
std::string describe_holder(const Holders& holders, Priority priority, NumberOf number_of) {
  for (std::size_t index = 0; index < holders.size(); ++index) {
    if (holders[index].priorities.contains(priority)) {
      return std::to_string(number_of(index));
    }
  }
  return "?";
}

std::string priority_table(const SettingsReport& findings, const Pen& pen) {
  Table rows;
  const auto position = [](std::size_t index) { return index; };
  const auto add = [&](const std::string& title, const auto& text_of, Ink ink = Ink::kPlain) {
    std::vector<Cell>& row = rows.emplace_back(1, Cell{title, ink});
    for (const Priority priority : Priority::all()) {
      row.push_back({text_of(priority), ink});
    }
  };
  add("PRIORITY", [](Priority priority) { return std::to_string(priority.value()); }, Ink::kBold);
  if (const auto pfc = value_as<PrioritySet>(findings.actual(Setting::kPfc))) {
    add("pfc", [&](Priority priority) { return pfc->contains(priority) ? "on" : "-"; });
  }
  if (const auto classes = value_as<TrafficClasses>(findings.actual(Setting::kTrafficClasses))) {
    add("traffic class",
        [&](Priority priority) { return describe_holder(*classes, priority, position); });
  }
  if (const auto buffers = value_as<std::vector<Buffer>>(findings.actual(Setting::kBuffers))) {
    add("buffer", [&](Priority priority) { return describe_holder(*buffers, priority, position); });
    add("buffer bytes", [&](Priority priority) {
      return describe_holder(*buffers, priority,
                             [&](std::size_t index) { return (*buffers)[index].bytes; });
    });
  }
  for (const Setting role : {Setting::kEcnNp, Setting::kEcnRp}) {
    if (const auto ecn = value_as<PrioritySwitches>(findings.actual(role))) {
      add(std::string(name_of(role)), [&](Priority priority) {
        return ecn->on.contains(priority) ? "on" : ecn->off.contains(priority) ? "-" : "?";
      });
    }
  }
  return rows.size() == 1 ? "" : "\n" + format_table(rows, pen, "  ");
}

std::string heading(const NicReport& nic, const Pen& pen) {
  std::vector<std::string> facts;
  const auto add = [&](const std::string& label, const std::string& value) {
    if (!value.empty()) {
      facts.push_back(label + value);
    }
  };
  add("group ", nic.group);
  add("VF of ", nic.parent);
  add("RDMA device ", nic.rdma_device);
  add("driver ", nic.driver);
  add("PCI ", nic.pci);
  add("",
      nic.settings.repairs == 0 ? "" : count_of(nic.settings.repairs, "repair") + " since boot");
  return fmt::format("{}: {}\n{}", pen.draw(printable(nic.name), Ink::kBold),
                     pen.draw(name_of(nic.status()), ink_for(nic.status(), nic.counts)),
                     facts.empty() ? "" : wrap(join(facts, ", "), "  ", "  "));
}

}  // namespace

std::string detail_view(const Report& report, const Pen& pen) {
  std::vector<std::string> sections;
  for (const NicReport& nic : report.nics) {
    const std::string settings = settings_table(nic.settings, pen);
    sections.push_back(heading(nic, pen) + (settings.empty() ? "" : "\n") + settings +
                       priority_table(nic.settings, pen));
  }
  if (!report.host.rows.empty()) {
    sections.push_back(pen.draw("host", Ink::kBold) + "\n" + settings_table(report.host, pen));
  }
  return join(sections, "\n");
}

}  // namespace rdma_qos
