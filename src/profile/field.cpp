#include "rdma_qos/profile/field.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos::profile_detail {
namespace {

std::string describe(const YamlNode& node) {
  switch (node.kind) {
    case YamlNode::Kind::kScalar:
      return in_quotes(node.text);
    case YamlNode::Kind::kList:
      return node.items.empty() ? "an empty list" : "a list";
    case YamlNode::Kind::kMap:
      return "a map";
    case YamlNode::Kind::kEmpty:
      break;
  }
  return "no value";
}

std::string about(const std::string& name, std::string_view message) {
  return name.empty() ? std::string(message) : fmt::format("{}: {}", name, message);
}

/// The entries that a `<<` brings in, the stronger first.
std::vector<Entry> merged_entries(const Field& merge, const KeyIdentity& identity) {
  std::vector<Entry> merged;
  if (merge.node.kind == YamlNode::Kind::kEmpty) {
    merge.reject("an alias of a map after <<");
  }
  for (const Field& source : items_of(merge)) {
    if (source.node.kind != YamlNode::Kind::kMap) {
      source.reject("an alias of a map after <<");
      continue;
    }
    const std::vector<Entry> entries = entries_of(source, identity);
    merged.insert(merged.end(), entries.begin(), entries.end());
  }
  return merged;
}

}  // namespace

Field Field::child(const YamlNode& value, std::string_view key) const {
  return {value, name.empty() ? std::string(key) : fmt::format("{}.{}", name, key), diagnostics};
}

void Field::error(std::string_view message) const {
  diagnostics.error(node.position, about(name, message));
}

void Field::warning(std::string_view message) const {
  diagnostics.warning(node.position, about(name, message));
}

void Field::reject(std::string_view allowed, std::string_view hint) const {
  if (has_curly_quote(node.text)) {
    hint = "replace the curly quotes with straight ones";
  } else if (hint.empty() && node.text.find('#') != std::string::npos) {
    hint = "a comment needs a space before its #";
  } else if (hint.empty() && decode_utf8(node.text).size() != node.text.size()) {
    hint = "it has characters that are not ASCII";
  }
  error(fmt::format("expected {}, found {}{}{}", allowed, describe(node), hint.empty() ? "" : "; ",
                    hint));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& character : lower) {
    if (character >= 'A' && character <= 'Z') {
      character = static_cast<char>(character - 'A' + 'a');
    }
  }
  return lower;
}

std::string folded(std::string_view text) {
  std::string word = lower_case(trim(text));
  std::replace(word.begin(), word.end(), '-', '_');
  return word;
}

std::vector<Field> items_of(const Field& field) {
  if (field.node.kind == YamlNode::Kind::kScalar || field.node.kind == YamlNode::Kind::kMap) {
    return {field};
  }
  std::vector<Field> items;
  items.reserve(field.node.items.size());
  for (const YamlNodePtr& item : field.node.items) {
    items.push_back(field.with(*item));
  }
  return items;
}

void for_each_word(const Field& field, const std::function<void(const Field&)>& visit) {
  // Repeats of one mistake never fill the diagnostics, so they need a bound of their own.
  const std::size_t most_errors = field.diagnostics.error_count() + Diagnostics::kMostShown;
  for (const Field& item : items_of(field)) {
    const std::vector<std::string> words = split(item.node.text, ", \t\r\n");
    if (words.empty()) {
      visit(item);
    }
    for (const std::string& word : words) {
      if (field.diagnostics.is_full() || field.diagnostics.error_count() > most_errors) {
        return;
      }
      visit(item.with(
          {.kind = YamlNode::Kind::kScalar, .position = item.node.position, .text = word}));
    }
  }
}

std::vector<Entry> entries_of(const Field& field, const KeyIdentity& identity) {
  std::vector<Entry> entries;
  std::map<std::string, int> lines;
  YamlNodePtr merge;
  for (const Entry& entry : field.node.entries) {
    const Field key = field.with(*entry.key);
    if (key.node.kind != YamlNode::Kind::kScalar) {
      key.reject("a key",
                 key.node.kind == YamlNode::Kind::kEmpty ? "the word null needs quotes" : "");
    } else if (key.node.text == "<<" && !key.node.quoted) {
      if (merge) {
        key.error("repeated key \"<<\"; merge several maps with <<: [*first, *second]");
      }
      merge = entry.value;
    } else if (const auto [first, is_new] =
                   lines.emplace(identity(key.node.text), key.node.position.line);
               is_new) {
      entries.push_back(entry);
    } else {
      key.error(fmt::format("repeated key {}, first on line {}", in_quotes(key.node.text),
                            first->second));
    }
  }
  if (merge) {
    for (const Entry& entry : merged_entries(field.with(*merge), identity)) {
      if (lines.emplace(identity(entry.key->text), 0).second) {
        entries.push_back(entry);
      }
    }
  }
  return entries;
}

}  // namespace rdma_qos::profile_detail
