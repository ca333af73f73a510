#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/profile/diagnostics.hpp"
#include "rdma_qos/profile/yaml_tree.hpp"

namespace rdma_qos::profile_detail {

/// A value that is being read, with its name in messages.
struct Field {
  const YamlNode& node;
  /// Such as "rdma.priority"; empty at the top.
  std::string name;
  Diagnostics& diagnostics;

  /// Another node under the same name, such as an item of this list.
  Field with(const YamlNode& other) const { return {other, name, diagnostics}; }
  Field child(const YamlNode& value, std::string_view key) const;

  void error(std::string_view message) const;
  void warning(std::string_view message) const;
  /// Reports "expected <allowed>, found <the value>; <hint>".
  void reject(std::string_view allowed, std::string_view hint = {}) const;
};

std::string lower_case(std::string_view text);
/// A key or keyword in the form in which it is compared: lower case, with _ for -.
std::string folded(std::string_view text);

/// The items of a list. A single value is a list of one, and an empty value a list of none.
std::vector<Field> items_of(const Field& field);

/// Visits each item of a list, and each piece of an item between commas and spaces. An item that
/// is not text is visited whole.
void for_each_word(const Field& field, const std::function<void(const Field&)>& visit);

/// Gives the same text for two spellings of one key.
using KeyIdentity = std::function<std::string(std::string_view)>;

/// The entries of a map with `<<` merged in. Keys that are repeated or not text are reported and
/// left out.
std::vector<Entry> entries_of(const Field& field, const KeyIdentity& identity);

}  // namespace rdma_qos::profile_detail
