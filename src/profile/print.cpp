#include "rdma_qos/profile/print.hpp"

#include "profile/keys.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos {
namespace {

using namespace profile_detail;

/// Whether every YAML reader takes `text` for this very string without quotes.
bool is_plain_word(const std::string& text) {
  constexpr std::array kReserved{"null", "true", "false", "yes", "no", "on", "off", "y", "n"};
  const std::string lower = lower_case(text);
  return !lower.empty() && lower.front() >= 'a' && lower.front() <= 'z' &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string::npos &&
         !contains(kReserved, lower);
}

/// YAML::Emitter would leave direction overrides and unusual spaces as they are.
std::string yaml_string(const std::string& text) {
  std::string escaped;
  for (std::string_view rest = text; !rest.empty();) {
    const auto [code, bytes] = first_character(rest);
    if (bytes.empty()) {
      escaped += printable(rest.substr(0, 1));
    } else if (printable(bytes) != bytes || normalise_text(bytes) != bytes) {
      escaped += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
    } else {
      escaped.append(code == '"' || code == '\\' ? "\\" : "").append(bytes);
    }
    rest.remove_prefix(std::max<std::size_t>(bytes.size(), 1));
  }
  return is_plain_word(text) ? text : fmt::format("\"{}\"", escaped);
}

/// A user's text may hold anything; our own words need no quotes.
std::string on_one_line(const Json& value, bool is_users_text) {
  if (value.is_string()) {
    return is_users_text ? yaml_string(value) : value.get<std::string>();
  }
  if (!value.is_structured()) {
    return value.dump();
  }
  std::vector<std::string> parts;
  for (const auto& item : value.items()) {
    parts.push_back((value.is_object() ? item.key() + ": " : "") +
                    on_one_line(item.value(), is_users_text));
  }
  return value.is_object() ? "{" + join(parts, ", ") + "}" : "[" + join(parts, ", ") + "]";
}

template <typename Owner>
std::string text_of_key(const Key<Owner>& key, const Json& value) {
  return on_one_line(value,
                     key.name == "nics" || key.name == "exclude" || key.name == "metrics_file");
}

template <typename Owner>
std::string meaning_of(const Key<Owner>& key, const Owner& owner) {
  return key.in_words ? key.in_words(owner) : text_of_key(key, key.effective(owner));
}

template <typename Owner>
void add_edits(const std::vector<Key<Owner>>& keys, const Owner& before, const Owner& after,
               const std::string& prefix, std::vector<std::string>& edits) {
  for (const Key<Owner>& key : keys) {
    if (key.effective(before) != key.effective(after)) {
      edits.push_back(fmt::format("{}{} from {} to {}", prefix, key.name, meaning_of(key, before),
                                  meaning_of(key, after)));
    }
  }
}

template <typename Owner>
std::string key_lines(const std::vector<Key<Owner>>& keys, const Owner& owner,
                      std::string_view indent, bool with_defaults) {
  std::string lines;
  for (const Key<Owner>& key : keys) {
    const Json written = key.written(owner);
    const std::string text = text_of_key(key, written);
    const std::string meaning = with_defaults ? meaning_of(key, owner) : text;
    if (!written.is_null()) {
      lines += fmt::format("{}{}: {}{}\n", indent, key.name, text,
                           text == meaning ? "" : "  # " + meaning);
    } else if (with_defaults) {
      lines += fmt::format("{}# {}: {}\n", indent, key.name, meaning);
    }
  }
  return lines;
}

std::string yaml_of(const Profile& profile, bool with_defaults) {
  std::string yaml = key_lines(top_level_keys(), profile, "", with_defaults);
  yaml += profile.groups.empty() ? "groups: {}\n" : "groups:\n";
  for (const Group& group : profile.groups) {
    // YAML needs a "?" before a key of more than 1024 characters.
    const std::string name = yaml_string(group.name);
    yaml += name.size() < 1000 ? fmt::format("  {}:\n", name) : fmt::format("  ? {}\n  :\n", name);
    yaml += key_lines(group_keys(), group, "    ", with_defaults);
  }
  return yaml;
}

template <typename Owner>
Json effective_values(const std::vector<Key<Owner>>& keys, const Owner& owner) {
  Json map;
  for (const Key<Owner>& key : keys) {
    map[key.name] = key.effective(owner);
  }
  return map;
}

Json effective_profile(const Profile& profile) {
  // Appended, because inserting by key searches all the names so far.
  Json::object_t groups;
  groups.reserve(profile.groups.size());
  for (const Group& group : profile.groups) {
    groups.emplace_back(group.name, effective_values(group_keys(), group));
  }
  Json json = effective_values(top_level_keys(), profile);
  json["groups"] = std::move(groups);
  return json;
}

Json diagnostic_json(const Diagnostic& diagnostic) {
  return {{"severity", diagnostic.severity == Severity::kError ? "error" : "warning"},
          {"file", diagnostic.file},
          {"line", diagnostic.line},
          {"column", diagnostic.column},
          {"message", diagnostic.message}};
}

}  // namespace

std::string profile_as_yaml(const Profile& profile) {
  return yaml_of(profile, true);
}

std::string profile_as_short_yaml(const Profile& profile) {
  return yaml_of(profile, false);
}

std::string drop_ins_as_comments(const LoadedProfile& loaded) {
  return join(loaded.drop_ins, "",
              [](const std::string& path) { return fmt::format("# with {}\n", printable(path)); });
}

Json profile_as_json(const LoadedProfile& loaded) {
  return {{"schema", 1},
          {"valid", loaded.profile.has_value()},
          {"diagnostics", transformed(loaded.diagnostics, diagnostic_json)},
          {"drop_ins", loaded.drop_ins},
          {"profile", loaded.profile ? effective_profile(*loaded.profile) : Json()}};
}

std::string edits_between(const Profile& before, const Profile& after) {
  std::vector<std::string> edits;
  add_edits(top_level_keys(), before, after, "", edits);
  for (const Group& group : after.groups) {
    const auto earlier = std::ranges::find(before.groups, group.name, &Group::name);
    if (earlier == before.groups.end()) {
      edits.push_back("added group " + group.name);
    } else if (*earlier != group) {
      add_edits(group_keys(), *earlier, group, group.name + ".", edits);
    }
  }
  for (const Group& group : before.groups) {
    if (!contains(after.groups, group.name, &Group::name)) {
      edits.push_back("removed group " + group.name);
    }
  }
  return edits.empty() ? "nothing" : join(edits, "; ");
}

std::string digest_of(const Profile& profile) {
  // This kind of JSON sorts its keys, and so the groups.
  return hash_of(json_text(nlohmann::json(effective_profile(profile)), -1));
}

}  // namespace rdma_qos
