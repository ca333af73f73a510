#include "profile/read_map.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "profile/keys.hpp"
#include "profile/read_scalars.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/encoding.hpp"
#include "rdma_qos/profile/syntax.hpp"

namespace rdma_qos::profile_detail {
namespace {

constexpr std::string_view kColonHint = "put a space after the colon";

template <typename Owner>
bool has_key(const std::vector<Key<Owner>>& keys, const std::string& name) {
  return std::any_of(keys.begin(), keys.end(), [&](const auto& key) { return key.name == name; });
}

std::string unknown_key_hint(const Entry& entry, const std::vector<std::string>& names) {
  const std::string name = folded(entry.key->text);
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
  if (has_key(group_keys(), name)) {
    return "it belongs directly under a group's name";
  }
  if (name == "groups" || name.starts_with("x_") || has_key(top_level_keys(), name)) {
    return "it belongs at the top level";
  }
  if (std::string hint = suggestion(name, names); !hint.empty()) {
    return hint;
  }
  const std::vector<Entry>& below = entry.value->entries;
  if (std::any_of(below.begin(), below.end(),
                  [](const Entry& inner) { return folded(inner.key->text) == "nics"; })) {
    return "a group belongs directly under groups";
  }
  return fmt::format("the keys here are {}", join(names, ", "));
}

}  // namespace

std::vector<KnownEntry> known_entries(const Field& map, const std::vector<std::string>& names,
                                      bool allow_extensions) {
  std::vector<KnownEntry> known;
  for (const Entry& entry : entries_of(map, folded)) {
    if (map.diagnostics.is_full()) {
      break;
    }
    const std::string name = folded(entry.key->text);
    if (const auto found = std::find(names.begin(), names.end(), name); found != names.end()) {
      known.push_back({static_cast<std::size_t>(found - names.begin()), entry.key->position,
                       map.child(*entry.value, name)});
    } else if (!allow_extensions || !name.starts_with("x_")) {
      map.with(*entry.key)
          .error(fmt::format("unknown key {}; {}", in_quotes(entry.key->text),
                             unknown_key_hint(entry, names)));
    }
  }
  return known;
}

bool expect_map(const Field& field, std::string_view allowed) {
  if (field.node.kind != YamlNode::Kind::kMap) {
    field.reject(allowed, lacks_space_after_colon(field.node.text) ? kColonHint : "");
  }
  return field.node.kind == YamlNode::Kind::kMap;
}

}  // namespace rdma_qos::profile_detail
