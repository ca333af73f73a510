#include "profile/field.hpp"

#include <map>

#include <fmt/format.h>

#include "profile/yaml.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/model/plan.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos::profile_detail {
namespace {

std::string describe(const Field& field) {
  if (field.node.IsSequence()) {
    return field.node.size() == 0 ? "an empty list" : "a list";
  }
  return field.node.IsScalar() ? in_quotes(field.text) : field.node.IsMap() ? "a map" : "no value";
}

std::string about(const std::string& name, std::string_view message) {
  return name.empty() ? std::string(message) : fmt::format("{}: {}", name, message);
}

}  // namespace

Field Field::with(const YAML::Node& other) const {
  return {other,
          text_of_scalar(other.Scalar()).value_or(""),
          position_of(other.Mark()),
          name,
          diagnostics,
          dcqcn_tables};
}

Field Field::named(std::string_view key) const {
  Field child = *this;
  child.name = name.empty() ? std::string(key) : fmt::format("{}.{}", name, key);
  return child;
}

void Field::error(std::string_view message) const {
  diagnostics.error(position, about(name, message));
}

void Field::warning(std::string_view message) const {
  diagnostics.warning(position, about(name, message));
}

void Field::reject(std::string_view allowed, std::string_view hint) const {
  if (has_curly_quote(text)) {
    hint = "replace the curly quotes with straight ones";
  } else if (hint.empty() && text.find('#') != std::string::npos) {
    hint = "a comment needs a space before its #";
  } else if (hint.empty() && has_character_between(text, 0x80, 0x10ffff)) {
    hint = "it has characters that are not ASCII";
  }
  error(fmt::format("expected {}, found {}{}{}", allowed, describe(*this), hint.empty() ? "" : "; ",
                    hint));
}

std::string folded(std::string_view text) {
  std::string word = lower_case(trim(text));
  std::replace(word.begin(), word.end(), '-', '_');
  return word;
}

std::vector<Field> items_of(const Field& field) {
  if (field.node.IsScalar() || field.node.IsMap()) {
    return {field};
  }
  return transformed(field.node, [&](const YAML::Node& item) { return field.with(item); });
}

void for_each_word(const Field& field, const std::function<void(const Field&)>& visit) {
  // Repeats of one mistake never fill the diagnostics, so they need a bound of their own.
  const std::size_t most_errors = field.diagnostics.error_count() + Diagnostics::kMostShown;
  for (const Field& item : items_of(field)) {
    const std::vector<std::string> words = split(item.text, ", \t\r\n");
    if (words.empty()) {
      visit(item);
    }
    for (const std::string& word : words) {
      if (field.diagnostics.is_full() || field.diagnostics.error_count() > most_errors) {
        return;
      }
      visit({item.node, word, item.position, item.name, item.diagnostics, item.dcqcn_tables});
    }
  }
}

std::vector<Entry> entries_of(const Field& field, const KeyIdentity& identity) {
  std::vector<Entry> entries;
  std::map<std::string, int> lines;
  std::optional<Field> merge;
  for (const auto& pair : field.node) {
    const Field key = field.with(pair.first);
    Field value = field.with(pair.second);
    // The mark of an empty value is that of whatever follows it.
    value.position = value.node.IsNull() ? key.position : value.position;
    if (!key.node.IsScalar()) {
      key.reject("a key", key.node.IsNull() ? "the word null needs quotes" : "");
    } else if (key.text == "<<" && !key.is_quoted()) {
      if (merge) {
        key.error("repeated key \"<<\"; merge several maps with <<: [*first, *second]");
      }
      merge.emplace(value);
    } else if (const auto [first, is_new] = lines.emplace(identity(key.text), key.position.line);
               is_new) {
      entries.push_back({key, value});
    } else {
      key.error(
          fmt::format("repeated key {}, first on line {}", in_quotes(key.text), first->second));
    }
  }
  for (const Field& source : !merge                 ? std::vector<Field>()
                             : merge->node.IsNull() ? std::vector{*merge}
                                                    : items_of(*merge)) {
    if (!source.node.IsMap()) {
      source.reject("an alias of a map after <<");
      continue;
    }
    for (const Entry& entry : entries_of(source, identity)) {
      if (lines.emplace(identity(entry.key.text), 0).second) {
        entries.push_back(entry);
      }
    }
  }
  return entries;
}

}  // namespace rdma_qos::profile_detail
