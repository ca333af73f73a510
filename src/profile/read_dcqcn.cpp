#include <span>

#include "profile/readers.hpp"
#include "profile/yaml.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos::profile_detail {

namespace {

const DcqcnTable* find_table(const DcqcnTables& tables, std::string_view text) {
  const std::string name = folded(text);
  const auto found = std::ranges::find_if(tables, [&](const DcqcnTable& table) {
    return name == table.key || contains(table.modules, name);
  });
  return found != tables.end() ? &*found : nullptr;
}

const DcqcnParameter* find_parameter(const DcqcnTable& table, std::string_view text) {
  const std::string name = folded(text);
  const auto found = std::ranges::find_if(table.parameters, [&](const DcqcnParameter& parameter) {
    return name == parameter.name || name == parameter.vendor_name;
  });
  return found != table.parameters.end() ? &*found : nullptr;
}

std::string unknown_parameter_hint(const DcqcnTables& tables, const DcqcnTable& own,
                                   const std::string& name) {
  if (lacks_space_after_colon(name)) {
    return "put a space after the colon";
  }
  for (const DcqcnTable& table : tables) {
    if (const auto file = table.reserved_files.find(name); file != table.reserved_files.end()) {
      return file->second.empty()
                 ? "leave it out, as changes are applied without it"
                 : fmt::format("the group's {} sets that, so use it instead", file->second);
    }
    if (find_parameter(table, name) != nullptr) {
      return fmt::format("it belongs under {}", table.key);
    }
  }
  std::vector<std::string> spellings;
  for (const DcqcnParameter& parameter : own.parameters) {
    spellings.emplace_back(parameter.name);
    spellings.emplace_back(parameter.vendor_name);
  }
  const std::string hint = suggestion(name, spellings);
  return hint.empty() ? "the parameters are " + join(own.parameters, ", ", &DcqcnParameter::name)
                      : hint;
}

DcqcnValues read_parameters(const Field& field, const DcqcnTable& table) {
  DcqcnValues values;
  if (!expect_map(field, "a map of parameters and their values")) {
    return values;
  }
  const auto identity = [&](std::string_view key) {
    const DcqcnParameter* parameter = find_parameter(table, key);
    return parameter != nullptr ? std::string(parameter->name) : folded(key);
  };
  for (const auto& [key, value] : entries_of(field, identity)) {
    if (field.diagnostics.is_full()) {
      break;
    }
    const std::string name = folded(key.text);
    const DcqcnParameter* parameter = find_parameter(table, name);
    if (parameter == nullptr) {
      key.reject(fmt::format("a congestion parameter of {}", table.key),
                 unknown_parameter_hint(field.dcqcn_tables, table, name));
    } else if (as_switch(value) && parameter->name.ends_with("_enable")) {
      values.emplace(parameter->name, as_switch(value) == true ? 1 : 0);
    } else {
      values.emplace(parameter->name, read_integer(value.named(name), parameter->least,
                                                   parameter->most, "a number"));
    }
  }
  return values;
}

void reject_driver(const Field& key) {
  std::vector<std::string> names =
      transformed(key.dcqcn_tables, [](const DcqcnTable& table) { return std::string(table.key); });
  std::string hint = suggestion(key.text, names);
  for (const DcqcnTable& table : key.dcqcn_tables) {
    if (const DcqcnParameter* parameter = find_parameter(table, key.text)) {
      hint = fmt::format("nest it, as in {}: {{{}: ...}}", table.key, parameter->name);
    }
  }
  key.reject(join(std::span(names).first(names.size() - 1), ", ") + " or " + names.back(), hint);
}

}  // namespace

std::optional<DcqcnByDriver> read_dcqcn(const Field& field) {
  const DcqcnTables& tables = field.dcqcn_tables;
  if (!expect_map(field, fmt::format("parameters by driver, such as {{{}: {{{}}}}}, or keep",
                                     tables.front().key, tables.front().example))) {
    return std::nullopt;
  }
  const auto identity = [&](std::string_view key) {
    const DcqcnTable* table = find_table(tables, key);
    return table != nullptr ? std::string(table->key) : folded(key);
  };
  DcqcnByDriver drivers;
  for (const auto& [key, value] : entries_of(field, identity)) {
    if (const DcqcnTable* table = find_table(tables, key.text)) {
      drivers.emplace(table->key, read_parameters(value.named(folded(key.text)), *table));
    } else if (!field.diagnostics.is_full()) {
      reject_driver(key);
    }
  }
  return drivers;
}

}  // namespace rdma_qos::profile_detail
