#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "profile/field.hpp"
#include "rdma_qos/model/json.hpp"

namespace rdma_qos::profile_detail {

/// All that the loader and the printers know of one key of a Profile or a Group.
template <typename Owner>
struct Key {
  std::string name;
  std::function<void(const Field&, Owner&)> read;
  /// Null if the key is absent.
  std::function<Json(const Owner&)> written;
  /// With the defaults filled in.
  std::function<Json(const Owner&)> effective;
  /// Stands for `effective` in a comment, where a profile has no spelling for that.
  std::function<std::string(const Owner&)> in_words;
};

/// A key that is `when_absent` unless it is written.
template <typename Owner, typename T, typename Read, typename Show = std::identity>
Key<Owner> key_with_default(std::string name, std::optional<T> Owner::* member, Read read,
                            const Json& when_absent, Show show = {}) {
  const auto written = [=](const Owner& owner) {
    const std::optional<T>& value = owner.*member;
    return value ? Json(show(*value)) : Json();
  };
  return {std::move(name), [=](const Field& field, Owner& owner) { owner.*member = read(field); },
          written,
          [=](const Owner& owner) { return owner.*member ? written(owner) : when_absent; }};
}

// In the order in which they are printed. `groups` follows the top-level keys.
const std::vector<Key<Profile>>& top_level_keys();
const std::vector<Key<Group>>& group_keys();

Key<Group> health_key();

template <typename Owner>
std::vector<std::string> names_of(const std::vector<Key<Owner>>& keys) {
  return transformed(keys, &Key<Owner>::name);
}

/// A group, and where its parts are in the file.
struct LocatedGroup {
  Group group;
  /// Those of the file that has the group.
  Diagnostics* diagnostics = nullptr;
  Position position;
  std::map<std::string, Position> keys;
  /// The keys whose values had errors. No conclusion is drawn from them.
  std::set<std::string> broken;
};

/// Checks the rules that span several keys or groups.
void validate(const std::vector<LocatedGroup>& groups);

}  // namespace rdma_qos::profile_detail
