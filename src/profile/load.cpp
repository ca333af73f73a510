#include "rdma_qos/profile/load.hpp"

#include <fmt/core.h>

#include <utility>

#include "rdma_qos/profile/encoding.hpp"
#include "rdma_qos/profile/keys.hpp"
#include "rdma_qos/profile/read_map.hpp"
#include "rdma_qos/profile/source_file.hpp"
#include "rdma_qos/profile/validate.hpp"

namespace rdma_qos {
namespace profile_detail {
namespace {

constexpr std::size_t kMostBytes = std::size_t{1} << 20U;

LocatedGroup read_group(const YamlNode& name, const Field& body) {
  static const std::vector<std::string> kNames = names_of(group_keys());
  LocatedGroup located{.group = {.name = name.text}, .position = name.position};
  for (const KnownEntry& entry : known_entries(body, kNames)) {
    const Key<Group>& key = group_keys()[entry.index];
    const std::size_t errors_before = body.diagnostics.error_count();
    key.read(entry.value, located.group);
    located.keys.emplace(key.name, entry.key_position);
    if (body.diagnostics.error_count() != errors_before) {
      located.broken.insert(key.name);
    }
  }
  return located;
}

std::vector<Group> read_groups(const Field& field) {
  if (field.node.kind == YamlNode::Kind::kEmpty ||
      !expect_map(field, "a map of named groups such as {gpu: {nics: [eth1]}}")) {
    return {};
  }
  std::vector<LocatedGroup> located;
  const auto as_written = [](std::string_view name) { return std::string(name); };
  for (const auto& [name, body] : entries_of(field, as_written)) {
    const bool in_curly_quotes = !name->quoted && has_curly_quote(name->text.substr(0, 3));
    if (name->text.empty() || in_curly_quotes) {
      field.with(*name).reject("a name for the group");
    }
    if (expect_map({*body, fmt::format("group {}", in_quotes(name->text)), field.diagnostics},
                   "nics and the group's other keys, indented under its name")) {
      located.push_back(read_group(*name, {*body, "", field.diagnostics}));
    }
  }
  validate(located, field.diagnostics);
  std::vector<Group> groups;
  groups.reserve(located.size());
  for (LocatedGroup& each : located) {
    groups.push_back(std::move(each.group));
  }
  return groups;
}

Profile read_profile(std::string_view bytes, Diagnostics& diagnostics) {
  if (bytes.size() > kMostBytes) {
    diagnostics.error({}, "the profile is larger than 1 MiB");
    return {};
  }
  const YamlNodePtr root = parse_yaml(normalise_text(bytes), diagnostics);
  if (!root || root->kind == YamlNode::Kind::kEmpty) {
    return {};
  }
  const Field field{*root, "", diagnostics};
  if (!expect_map(field, "a map with keys such as groups")) {
    return {};
  }
  std::vector<std::string> names = names_of(top_level_keys());
  names.emplace_back("groups");
  Profile result;
  for (const KnownEntry& entry : known_entries(field, names, /*allow_extensions=*/true)) {
    if (names[entry.index] == "groups") {
      result.groups = read_groups(entry.value);
    } else {
      top_level_keys()[entry.index].read(entry.value, result);
    }
  }
  return result;
}

}  // namespace
}  // namespace profile_detail

LoadedProfile parse_profile(std::string_view text, const std::string& file) {
  profile_detail::Diagnostics diagnostics(file);
  std::optional<Profile> result = profile_detail::read_profile(text, diagnostics);
  if (diagnostics.error_count() > 0) {
    result.reset();
  }
  return {std::move(result), diagnostics.in_file_order()};
}

LoadedProfile load_profile(const std::string& path) {
  // One byte more than the limit shows that the file is over it.
  const Result<std::string> bytes =
      profile_detail::read_source_file(path, profile_detail::kMostBytes + 1);
  if (!bytes) {
    return {.diagnostics = {{.file = path, .message = bytes.error().message}}};
  }
  return parse_profile(*bytes, path);
}

}  // namespace rdma_qos
