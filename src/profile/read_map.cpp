#include <algorithm>

#include <fmt/format.h>

#include "profile/keys.hpp"
#include "profile/readers.hpp"
#include "profile/yaml.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos::profile_detail {
namespace {

constexpr std::string_view kColonHint = "put a space after the colon";

std::string unknown_key_hint(const Entry& entry, const std::vector<std::string>& names) {
  const std::string name = folded(entry.key.text);
  if (has_curly_quote(name)) {
    return "replace the curly quotes with straight ones";
  }
  if (lacks_space_after_colon(name)) {
    return std::string(kColonHint);
  }
  if (name.starts_with("rdma.") || name.starts_with("cnp.")) {
    return "nest it, as in rdma: {priority: 5}";
  }
  if (name == "priority" && names.front() == "priorities") {
    return "did you mean priorities?";
  }
  const bool in_marking = names.front() == "priority";
  if (!in_marking && (name == "priority" || name == "dscp" || name == "tos")) {
    return "indent it under rdma or cnp";
  }
  if (contains(group_keys(), name, &Key<Group>::name)) {
    return "it belongs directly under a group's name";
  }
  if (name == "groups" || name.starts_with("x_") ||
      contains(top_level_keys(), name, &Key<Profile>::name)) {
    return "it belongs at the top level";
  }
  if (std::string hint = suggestion(name, names); !hint.empty()) {
    return hint;
  }
  const YAML::Node& below = entry.value.node;
  if (below.IsMap() && std::ranges::any_of(below, [](const auto& inner) {
        return folded(inner.first.Scalar()) == "nics";
      })) {
    return "a group belongs directly under groups";
  }
  return fmt::format("the keys here are {}", join(names, ", "));
}

}  // namespace

std::vector<Entry> known_entries(const Field& map, const std::vector<std::string>& names,
                                 bool allow_extensions) {
  std::vector<Entry> known;
  for (Entry& entry : entries_of(map, folded)) {
    if (map.diagnostics.is_full()) {
      break;
    }
    const std::string name = folded(entry.key.text);
    if (contains(names, name)) {
      entry.key.text = name;
      known.push_back({entry.key, entry.value.named(name)});
    } else if (!allow_extensions || !name.starts_with("x_")) {
      entry.key.error(fmt::format("unknown key {}; {}", in_quotes(entry.key.text),
                                  unknown_key_hint(entry, names)));
    }
  }
  return known;
}

bool expect_map(const Field& field, std::string_view allowed) {
  if (!field.node.IsMap()) {
    field.reject(allowed, lacks_space_after_colon(field.text) ? kColonHint : "");
  }
  return field.node.IsMap();
}

}  // namespace rdma_qos::profile_detail
