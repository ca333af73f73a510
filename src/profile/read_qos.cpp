#include <fmt/format.h>

#include "profile/readers.hpp"
#include "profile/yaml.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos::profile_detail {
namespace {

template <typename Number>
std::optional<Number> parse_bounded(std::string_view text) {
  const std::optional<std::uint64_t> number = parse_unsigned(text);
  return number ? Number::from(*number) : std::nullopt;
}

std::optional<Dscp> dscp_named(std::string_view text) {
  const std::string name = folded(text);
  const auto digit = [&](std::size_t index) { return static_cast<unsigned>(name[index] - '0'); };
  if (name.size() == 3 && name.starts_with("cs") && digit(2) < 8) {
    return Dscp(digit(2) * 8);
  }
  if (name.size() == 4 && name.starts_with("af") && digit(2) - 1 < 4 && digit(3) - 1 < 3) {
    return Dscp(digit(2) * 8 + digit(3) * 2);
  }
  static const std::map<std::string, unsigned> kOthers{{"be", 0},  {"df", 0},           {"le", 1},
                                                       {"va", 44}, {"voice_admit", 44}, {"ef", 46}};
  const auto found = kOthers.find(name);
  return found == kOthers.end() ? std::nullopt : std::optional(Dscp(found->second));
}

std::optional<Dscp> parse_dscp(std::string_view text) {
  const std::optional<Dscp> number = parse_bounded<Dscp>(text);
  return number ? number : dscp_named(text);
}

std::string list_text(PrioritySet priorities) {
  return priorities.empty()
             ? "off"
             : fmt::format("[{}]", join(priorities.members(), ", ", &Priority::value));
}

/// Other tools write a switch for each of the eight priorities.
std::optional<PrioritySet> as_row_of_switches(const Field& field) {
  std::string row;
  for_each_word(field, [&](const Field& word) { row += word.text; });
  if (row.size() != Priority::kCount || row.find_first_not_of("01") != std::string::npos) {
    return std::nullopt;
  }
  PrioritySet priorities;
  for (const Priority priority : Priority::all()) {
    if (row[priority.value()] == '1') {
      priorities.insert(priority);
    }
  }
  return priorities;
}

void add_priority(const Field& word, std::string_view allowed, PrioritySet& priorities) {
  const std::string& text = word.text;
  const bool hex = folded(text).starts_with("0x");
  if (const std::optional<Priority> priority = parse_bounded<Priority>(text); priority && !hex) {
    if (priorities.contains(*priority)) {
      word.error(
          fmt::format("priority {} is repeated; list each once, as in [3, 5], not a switch "
                      "for each",
                      priority->value()));
    }
    priorities.insert(*priority);
  } else if (const std::optional<std::uint64_t> mask = parse_unsigned(text); mask && *mask < 256) {
    word.reject(allowed,
                fmt::format("if that is a mask, write {}",
                            list_text(PrioritySet::from_mask(static_cast<unsigned>(*mask)))));
  } else {
    word.reject(allowed, text.find('-', 1) == std::string::npos
                             ? "write it like [3, 5]"
                             : "list each priority, as in [3, 4, 5]");
  }
}

}  // namespace

std::optional<Priority> read_priority(const Field& field) {
  const std::optional<Priority> priority = parse_bounded<Priority>(field.text);
  if (!priority) {
    const std::optional<Dscp> dscp = parse_dscp(field.text);
    field.reject("a priority from 0 to 7",
                 dscp ? fmt::format("if that is a DSCP, its usual priority is {}",
                                    default_priority(*dscp).value())
                      : "");
  }
  return priority;
}

std::optional<Dscp> read_dscp(const Field& field) {
  const std::optional<Dscp> dscp = parse_dscp(field.text);
  if (!dscp) {
    const std::optional<Tos> tos = parse_bounded<Tos>(field.text);
    field.reject(
        "a DSCP from 0 to 63 or a name such as AF31, CS6 or EF",
        tos ? fmt::format("{} is a ToS; its DSCP is {}", tos->value(), dscp_of(*tos).value()) : "");
  }
  return dscp;
}

std::optional<Tos> read_tos(const Field& field) {
  const std::optional<Tos> tos = parse_bounded<Tos>(field.text);
  if (!tos) {
    const std::optional<Dscp> dscp = dscp_named(field.text);
    field.reject("a ToS from 0 to 255",
                 dscp ? fmt::format("that is a DSCP; its ToS is {}", tos_of(*dscp).value()) : "");
  }
  return tos;
}

std::optional<DscpRules> read_dscp_map(const Field& field) {
  if (!field.node.IsMap()) {
    field.reject("DSCP-to-priority pairs such as {46: 6, default: 0}, or keep");
    return std::nullopt;
  }
  const auto identity = [](std::string_view key) {
    const std::optional<Dscp> dscp = parse_dscp(key);
    return dscp ? std::to_string(dscp->value()) : folded(key);
  };
  DscpRules rules;
  for (const auto& [key, value] : entries_of(field, identity)) {
    if (folded(key.text) == "default") {
      rules.others = read_priority(value);
    } else if (lacks_space_after_colon(key.text)) {
      key.reject("a DSCP", "put a space after the colon");
    } else {
      const std::optional<Dscp> dscp = read_dscp(key);
      const std::optional<Priority> priority = read_priority(value);
      if (dscp && priority) {
        rules.pairs.emplace(*dscp, *priority);
      }
    }
  }
  return rules;
}

std::optional<PrioritySet> read_priorities(const Field& field, std::string_view allowed) {
  if (as_switch(field) == false || folded(field.text) == "none") {
    return PrioritySet();
  }
  if (field.node.IsNull()) {
    field.reject(allowed);
    return std::nullopt;
  }
  if (const std::optional<PrioritySet> row = as_row_of_switches(field)) {
    field.error(
        fmt::format("this is a mask with a switch for each priority; list the priorities "
                    "instead: {} if the first switch is priority 0",
                    list_text(*row)));
    return std::nullopt;
  }
  if (parse_unsigned(field.text) == 0U) {
    field.error(
        "a bare 0 could be an empty mask; write off for no priority, or [0] for priority 0");
    return std::nullopt;
  }
  PrioritySet priorities;
  for_each_word(field, [&](const Field& word) { add_priority(word, allowed, priorities); });
  return priorities;
}

std::optional<PrioritySet> read_ecn(const Field& field) {
  if (folded(field.text) == "all") {
    return PrioritySet::all();
  }
  return read_priorities(field, "a list of priorities from 0 to 7, all, off or keep");
}

PrioritySet read_member_priorities(const Field& field) {
  if (field.node.IsNull()) {
    return {};
  }
  if (trim(field.text) == "0") {
    return {Priority(0)};
  }
  return read_priorities(field, "a list of priorities from 0 to 7").value_or(PrioritySet());
}

std::optional<RoceMode> read_roce_mode(const Field& field) {
  // The kernel's names are "RoCE v2" and "IB/RoCE v1", and cma_roce_mode takes 2 and 1.
  const std::string word = join(split(folded(field.text), " _"), "");
  if (word == "v2" || word == "2" || word == "rocev2") {
    return RoceMode::kV2;
  }
  if (word == "v1" || word == "1" || word == "rocev1" || word == "ib/rocev1") {
    return RoceMode::kV1;
  }
  field.reject("v2, v1 or keep");
  return std::nullopt;
}

SettingSet read_setting_names(const Field& field) {
  std::vector<std::string> names{"ecn", "cnp"};
  for (const Setting setting :
       settings_in({Scope::kPort, Scope::kCongestionControl, Scope::kRdmaDevice})) {
    names.emplace_back(name_of(setting));
  }
  const std::string allowed = fmt::format("a setting of a group ({})", join(names, ", "));
  SettingSet settings;
  for_each_word(field, [&](const Field& word) {
    const std::optional<std::string> name = read_keyword(word, names, allowed);
    for (const SettingInfo& info : setting_table()) {
      if (name == info.name || name == info.key) {
        settings.insert(info.id);
      }
    }
  });
  return settings;
}

std::optional<Marking> read_marking(const Field& field, const std::vector<std::string>& names,
                                    std::string_view example) {
  if (!expect_map(field, fmt::format("a map such as {}, or keep", example))) {
    return std::nullopt;
  }
  Marking marking;
  for (const Entry& entry : known_entries(field, names)) {
    if (entry.key.text == "priority") {
      marking.priority = read_priority(entry.value);
    } else if (entry.key.text == "dscp") {
      marking.dscp = read_dscp(entry.value);
    } else {
      marking.tos = read_tos(entry.value);
    }
  }
  return marking;
}

}  // namespace rdma_qos::profile_detail
