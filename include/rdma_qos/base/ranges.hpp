#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace rdma_qos {

template <typename Range, typename T, typename Projection = std::identity>
bool contains(const Range& range, const T& value, Projection projection = {}) {
  return std::ranges::any_of(
      range, [&](const auto& item) { return std::invoke(projection, item) == value; });
}

/// A vector of `convert` of each item.
template <typename Range, typename Convert>
auto transformed(const Range& range, Convert convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *std::begin(range)))>> converted;
  converted.reserve(std::size(range));
  for (const auto& item : range) {
    converted.push_back(std::invoke(convert, item));
  }
  return converted;
}

/// The items that have the same key, in the order in which each key first occurs.
template <typename T, typename KeyOf>
std::vector<std::vector<T>> grouped(const std::vector<T>& items, KeyOf key_of) {
  std::vector<std::vector<T>> groups;
  for (const T& item : items) {
    const auto same = std::ranges::find_if(groups, [&](const std::vector<T>& group) {
      return std::invoke(key_of, group.front()) == std::invoke(key_of, item);
    });
    (same != groups.end() ? *same : groups.emplace_back()).push_back(item);
  }
  return groups;
}

template <typename T>
void append(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace rdma_qos
