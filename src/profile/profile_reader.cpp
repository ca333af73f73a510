#include "profile/profile_reader.hpp"

#include <fmt/format.h>

#include "profile/keys.hpp"
#include "profile/read_map.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos::profile_detail {
namespace {

LocatedGroup read_group(const YamlNode& name, const Field& body) {
  static const std::vector<std::string> kNames = names_of(group_keys());
  LocatedGroup located{
      .group = {.name = name.text}, .diagnostics = &body.diagnostics, .position = name.position};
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

}  // namespace

void ProfileReader::add(const std::string& file, std::string_view bytes) {
  const std::string_view what = files_.empty() ? "the profile" : "the profile with its drop-ins";
  Diagnostics& diagnostics = files_.emplace_back(file);
  bytes_read_ += bytes.size();
  if (bytes_read_ > kMostBytes) {
    diagnostics.error({}, fmt::format("{} is larger than 1 MiB", what));
    return;
  }
  const YamlNodePtr root = parse_yaml(normalise_text(bytes), parsed_, diagnostics);
  if (root && root->kind != YamlNode::Kind::kEmpty) {
    read_top_level({*root, "", diagnostics});
  }
}

void ProfileReader::add_error(const std::string& file, std::string_view message) {
  files_.emplace_back(file).error({}, message);
}

bool ProfileReader::has_given_up() const {
  return bytes_read_ > kMostBytes || parsed_.is_over_limit();
}

LoadedProfile ProfileReader::finish() && {
  validate(groups_);
  LoadedProfile loaded;
  bool is_valid = true;
  for (const Diagnostics& file : files_) {
    const std::vector<Diagnostic> found = file.in_file_order();
    loaded.diagnostics.insert(loaded.diagnostics.end(), found.begin(), found.end());
    is_valid = is_valid && file.error_count() == 0;
  }
  if (is_valid) {
    profile_.groups.reserve(groups_.size());
    for (LocatedGroup& located : groups_) {
      profile_.groups.push_back(std::move(located.group));
    }
    loaded.profile = std::move(profile_);
  }
  return loaded;
}

void ProfileReader::read_top_level(const Field& field) {
  if (!expect_map(field, "a map with keys such as groups")) {
    return;
  }
  std::vector<std::string> names = names_of(top_level_keys());
  names.emplace_back("groups");
  for (const KnownEntry& entry : known_entries(field, names, /*allow_extensions=*/true)) {
    if (names[entry.index] == "groups") {
      read_groups(entry.value);
    } else if (define(names[entry.index], names[entry.index], entry.key_position, key_origins_)) {
      top_level_keys()[entry.index].read(entry.value, profile_);
    }
  }
}

void ProfileReader::read_groups(const Field& field) {
  if (field.node.kind == YamlNode::Kind::kEmpty ||
      !expect_map(field, "a map of named groups such as {gpu: {nics: [eth1]}}")) {
    return;
  }
  const auto as_written = [](std::string_view name) { return std::string(name); };
  for (const auto& [name, body] : entries_of(field, as_written)) {
    const bool in_curly_quotes = !name->quoted && has_curly_quote(name->text.substr(0, 3));
    if (name->text.empty() || in_curly_quotes) {
      field.with(*name).reject("a name for the group");
    }
    const std::string title = fmt::format("group {}", in_quotes(name->text));
    if (define(name->text, title, name->position, group_origins_) &&
        expect_map({*body, title, field.diagnostics},
                   "nics and the group's other keys, indented under its name")) {
      groups_.push_back(read_group(*name, {*body, "", field.diagnostics}));
    }
  }
}

bool ProfileReader::define(const std::string& name, std::string_view title, Position position,
                           Origins& origins) {
  Diagnostics& current = files_.back();
  const auto [first, is_new] = origins.emplace(name, Origin{&current, position.line});
  if (!is_new) {
    current.error(position, fmt::format("{} is also defined in {}:{}; keep it in one file", title,
                                        first->second.file->file(), first->second.line));
  }
  return is_new;
}

}  // namespace rdma_qos::profile_detail
