#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "profile/value.hpp"
#include "rdma_qos/profile/field.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos::profile_detail {

/// All that the loader and the printers know of one key of a Profile or a Group.
template <typename Owner>
struct Key {
  std::string name;
  std::function<void(const Field&, Owner&)> read;
  /// Empty if the key is absent.
  std::function<std::optional<Value>(const Owner&)> written;
  /// With the defaults filled in.
  std::function<Value(const Owner&)> effective;
};

/// A key that is `when_absent` unless it is written.
template <typename Owner, typename T, typename Read, typename Show>
Key<Owner> key_with_default(std::string name, std::optional<T> Owner::*member, Read read, Show show,
                            Value when_absent) {
  return {
      std::move(name),
      [=](const Field& field, Owner& owner) { owner.*member = read(field); },
      [=](const Owner& owner) {
        const std::optional<T>& value = owner.*member;
        return value ? std::optional(show(*value)) : std::nullopt;
      },
      [=](const Owner& owner) {
        const std::optional<T>& value = owner.*member;
        return value ? show(*value) : when_absent;
      },
  };
}

// In the order in which they are printed. `groups` follows the top-level keys.
const std::vector<Key<Profile>>& top_level_keys();
const std::vector<Key<Group>>& group_keys();

template <typename Owner>
std::vector<std::string> names_of(const std::vector<Key<Owner>>& keys) {
  std::vector<std::string> names;
  names.reserve(keys.size());
  for (const Key<Owner>& key : keys) {
    names.push_back(key.name);
  }
  return names;
}

}  // namespace rdma_qos::profile_detail
