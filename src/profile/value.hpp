#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rdma_qos/model/qos.hpp"

namespace rdma_qos::profile_detail {

/// What a key shows, to be written as YAML or as JSON.
struct Value {
  enum class Kind {
    kNumber,
    kBoolean,
    kKeyword,  ///< One of our own words, which needs no quotes.
    kText,     ///< The user's, which may hold anything.
    kList,
    kMap,
  };

  Kind kind = Kind::kMap;
  std::uint64_t number = 0;
  std::string text;
  std::vector<Value> children;
  /// In a map, the key of each child.
  std::vector<std::string> keys;
  /// Stands for the value in a comment, where the profile has no spelling for it.
  std::string in_words;

  void add(std::string key, Value child);
};

Value number_value(std::uint64_t number);
Value boolean_value(bool value);
Value keyword_value(std::string keyword);
Value text_value(std::string text);
Value list_value(std::vector<Value> items);
Value show_priorities(PrioritySet priorities);

}  // namespace rdma_qos::profile_detail
