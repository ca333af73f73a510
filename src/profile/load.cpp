#include "rdma_qos/profile/load.hpp"

#include <deque>

#include "profile/keys.hpp"
#include "profile/yaml.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos {

namespace profile_detail {
namespace {

/// Of all the files together.
constexpr std::size_t kMostBytes = std::size_t{1} << 20U;

template <typename Owner>
void read_key(const std::vector<Key<Owner>>& keys, const Entry& entry, Owner& owner) {
  std::ranges::find(keys, entry.key.text, &Key<Owner>::name)->read(entry.value, owner);
}

LocatedGroup read_group(const Field& name, const Field& body) {
  static const std::vector<std::string> kNames = names_of(group_keys());
  LocatedGroup located{
      .group = {.name = name.text}, .diagnostics = &body.diagnostics, .position = name.position};
  for (const Entry& entry : known_entries(body, kNames)) {
    const std::size_t errors_before = body.diagnostics.error_count();
    read_key(group_keys(), entry, located.group);
    located.keys.emplace(entry.key.text, entry.key.position);
    if (body.diagnostics.error_count() != errors_before) {
      located.broken.insert(entry.key.text);
    }
  }
  return located;
}

/// Makes one profile of one file or several. No file overrides another.
class ProfileReader {
 public:
  explicit ProfileReader(const DcqcnTables& tables) : tables_(tables) {}

  void add(const std::string& file, std::string_view bytes) {
    const std::string_view what = files_.empty() ? "the profile" : "the profile with its drop-ins";
    Diagnostics& diagnostics = files_.emplace_back(file);
    bytes_read_ += bytes.size();
    if (bytes_read_ > kMostBytes) {
      diagnostics.error({}, fmt::format("{} is larger than 1 MiB", what));
    } else if (const YAML::Node root = parse_yaml(bytes, parsed_, diagnostics); !root.IsNull()) {
      read_top_level(Field{.diagnostics = diagnostics, .dcqcn_tables = tables_}.with(root));
    }
  }

  void add(const ProfileFiles& files) {
    for (const auto& [path, bytes] : files) {
      // Every further file would only report the same limit again.
      if (parsed_.is_over_limit()) {
        break;
      }
      if (bytes && !files_.empty()) {
        loaded_.drop_ins.push_back(path);
      }
      bytes ? add(path, *bytes) : files_.emplace_back(path).error({}, bytes.error().message);
    }
  }

  void give_groups_without_a_class(const Marking& rdma) {
    for (LocatedGroup& located : groups_) {
      Keepable<Marking>& written = located.group.rdma;
      if (!written.keep && written.value.value_or(Marking{}) == Marking{}) {
        written.value = rdma;
      }
    }
  }

  LoadedProfile finish() && {
    validate(groups_);
    for (const Diagnostics& file : files_) {
      append(loaded_.diagnostics, file.in_file_order());
    }
    if (!contains(loaded_.diagnostics, Severity::kError, &Diagnostic::severity)) {
      profile_.groups = transformed(groups_, &LocatedGroup::group);
      loaded_.profile = std::move(profile_);
    }
    return std::move(loaded_);
  }

 private:
  /// The file and line that first defined each name.
  using Origins = std::map<std::string, std::pair<const Diagnostics*, int>>;

  /// False, with an error, if an earlier file defined the key.
  static bool define(const Field& key, std::string_view title, Origins& origins) {
    const auto [first, is_new] = origins.try_emplace(key.text, &key.diagnostics, key.position.line);
    if (!is_new) {
      key.diagnostics.error(key.position,
                            fmt::format("{} is also defined in {}:{}; keep it in one file", title,
                                        first->second.first->file(), first->second.second));
    }
    return is_new;
  }

  void read_top_level(const Field& field) {
    if (!expect_map(field, "a map with keys such as groups")) {
      return;
    }
    std::vector<std::string> names = names_of(top_level_keys());
    names.emplace_back("groups");
    for (const Entry& entry : known_entries(field, names, /*allow_extensions=*/true)) {
      if (entry.key.text == "groups") {
        read_groups(entry.value);
      } else if (define(entry.key, entry.key.text, key_origins_)) {
        read_key(top_level_keys(), entry, profile_);
      }
    }
  }

  void read_groups(const Field& field) {
    if (field.node.IsNull() ||
        !expect_map(field,
                    "a map of named groups such as {gpu: {nics: [eth1], rdma: {dscp: 26}}}")) {
      return;
    }
    for (auto& [name, body] :
         entries_of(field, [](std::string_view key) { return std::string(key); })) {
      if (name.text.empty() || (!name.is_quoted() && has_curly_quote(name.text.substr(0, 3)))) {
        name.reject("a name for the group");
      }
      body.name = fmt::format("group {}", in_quotes(name.text));
      if (define(name, body.name, group_origins_) &&
          expect_map(body, "nics and the group's other keys, indented under its name")) {
        body.name.clear();
        groups_.push_back(read_group(name, body));
      }
    }
  }

  const DcqcnTables& tables_;
  /// A deque, since groups and origins point into it.
  std::deque<Diagnostics> files_;
  std::size_t bytes_read_ = 0;
  ParsedAmount parsed_;
  Profile profile_;
  LoadedProfile loaded_;
  std::vector<LocatedGroup> groups_;
  Origins key_origins_;
  Origins group_origins_;
};

}  // namespace
}  // namespace profile_detail

std::optional<Profile> parse_saved_profile(std::string_view text, const DcqcnTables& tables) {
  // Even a profile with no group is saved as some text.
  if (text.empty()) {
    return std::nullopt;
  }
  profile_detail::ProfileReader reader(tables);
  reader.add("", text);
  // The files of 0.2.0 and earlier leave this class out.
  reader.give_groups_without_a_class({.priority = Priority(5)});
  return std::move(reader).finish().profile;
}

ProfileFiles read_profile_files(const std::string& path) {
  using profile_detail::kMostBytes;
  // One byte more than the limit shows that a file is over it.
  ProfileFiles files{{path, read_regular_file(path, kMostBytes + 1, "the profile")}};
  if (!files.front().second) {
    return files;
  }
  const Result<std::vector<std::string>> drop_ins = list_drop_ins(drop_in_directory(path));
  if (!drop_ins) {
    files.emplace_back(drop_in_directory(path), drop_ins.error());
  }
  std::size_t bytes = files.front().second->size();
  for (const std::string& drop_in : drop_ins.value_or({})) {
    if (bytes <= kMostBytes) {
      files.emplace_back(drop_in, read_regular_file(drop_in, kMostBytes + 1, "the drop-in"));
      bytes += files.back().second.value_or("").size();
    }
  }
  return files;
}

LoadedProfile parse_profile(const ProfileFiles& files, const DcqcnTables& tables) {
  profile_detail::ProfileReader reader(tables);
  reader.add(files);
  return std::move(reader).finish();
}

}  // namespace rdma_qos
