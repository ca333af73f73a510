#pragma once

#include <yaml-cpp/yaml.h>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/profile/diagnostics.hpp"

namespace rdma_qos::profile_detail {

/// A value that is being read, with its name in messages.
struct Field {
  /// Const, because assigning to a node changes the document.
  const YAML::Node node;
  /// Empty unless it is a scalar.
  std::string text;
  Position position;
  /// Such as "rdma.priority"; empty at the top.
  std::string name;
  Diagnostics& diagnostics;
  const DcqcnTables& dcqcn_tables;

  /// Another node under the same name, such as an item of this list.
  Field with(const YAML::Node& other) const;
  Field named(std::string_view key) const;
  bool is_quoted() const { return node.Tag() == "!"; }

  void error(std::string_view message) const;
  void warning(std::string_view message) const;
  /// Reports "expected <allowed>, found <the value>; <hint>".
  void reject(std::string_view allowed, std::string_view hint = {}) const;
};

struct Entry {
  Field key;
  Field value;
};

/// A key or keyword in the form in which it is compared: lower case, with _ for -.
std::string folded(std::string_view text);

/// The items of a list. A single value is a list of one, and an empty value a list of none.
std::vector<Field> items_of(const Field& field);

/// Visits each item of a list, and each piece of an item between commas and spaces. An item that
/// is not text is visited whole.
void for_each_word(const Field& field, const std::function<void(const Field&)>& visit);

/// Gives the same text for two spellings of one key.
using KeyIdentity = std::function<std::string(std::string_view)>;

/// The entries of a map with `<<` merged in. A repeated or non-text key is reported and dropped.
std::vector<Entry> entries_of(const Field& field, const KeyIdentity& identity);

/// The entries whose keys are among `names`, with their keys folded; any other is reported. With
/// `allow_extensions`, keys that start with x- are passed over.
std::vector<Entry> known_entries(const Field& map, const std::vector<std::string>& names,
                                 bool allow_extensions = false);

/// Whether the field is a map. If not, reports that `allowed` was expected.
bool expect_map(const Field& field, std::string_view allowed);

}  // namespace rdma_qos::profile_detail
