#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "profile/keys.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/encoding.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace profile_detail {
namespace {

/// Whether every YAML reader takes `text` for this very string without quotes.
bool is_plain_word(const std::string& text) {
  constexpr std::array<std::string_view, 9> kReserved{"null", "true", "false", "yes", "no",
                                                      "on",   "off",  "y",     "n"};
  const std::string lower = lower_case(text);
  return !lower.empty() && lower.front() >= 'a' && lower.front() <= 'z' &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string::npos &&
         std::find(kReserved.begin(), kReserved.end(), lower) == kReserved.end();
}

std::string yaml_string(const std::string& text) {
  if (is_plain_word(text)) {
    return text;
  }
  std::string escaped;
  for (const char32_t code : decode_utf8(text)) {
    const std::string character = encode_utf8({&code, 1});
    if (printable(character) != character || is_unusual_space(code)) {
      escaped += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
    } else {
      escaped += code == '"' || code == '\\' ? "\\" + character : character;
    }
  }
  return fmt::format("\"{}\"", escaped);
}

std::string on_one_line(const Value& value) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < value.children.size(); ++i) {
    const std::string child = on_one_line(value.children[i]);
    parts.push_back(value.keys.empty() ? child : fmt::format("{}: {}", value.keys[i], child));
  }
  switch (value.kind) {
    case Value::Kind::kNumber:
      return std::to_string(value.number);
    case Value::Kind::kBoolean:
      return value.number != 0 ? "true" : "false";
    case Value::Kind::kKeyword:
      return value.text;
    case Value::Kind::kText:
      return yaml_string(value.text);
    case Value::Kind::kList:
      return fmt::format("[{}]", join(parts, ", "));
    case Value::Kind::kMap:
      break;
  }
  return fmt::format("{{{}}}", join(parts, ", "));
}

enum class Defaults { kAsComments, kLeftOut };

template <typename Owner>
std::string key_lines(const std::vector<Key<Owner>>& keys, const Owner& owner,
                      std::string_view indent, Defaults defaults) {
  std::string lines;
  for (const Key<Owner>& key : keys) {
    const Value effective = key.effective(owner);
    const std::string meaning =
        printable(effective.in_words.empty() ? on_one_line(effective) : effective.in_words);
    if (const std::optional<Value> written = key.written(owner)) {
      const std::string text = on_one_line(*written);
      lines +=
          fmt::format("{}{}: {}{}\n", indent, key.name, text,
                      text == meaning || defaults == Defaults::kLeftOut ? "" : "  # " + meaning);
    } else if (defaults == Defaults::kAsComments) {
      lines += fmt::format("{}# {}: {}\n", indent, key.name, meaning);
    }
  }
  return lines;
}

std::string group_heading(const Group& group) {
  // YAML needs a "?" before a key of more than 1024 characters.
  const std::string name = yaml_string(group.name);
  return name.size() < 1000 ? fmt::format("  {}:\n", name) : fmt::format("  ? {}\n  :\n", name);
}

std::string yaml_of(const Profile& profile, Defaults defaults) {
  std::string yaml = key_lines(top_level_keys(), profile, "", defaults);
  yaml += profile.groups.empty() ? "groups: {}\n" : "groups:\n";
  for (const Group& group : profile.groups) {
    yaml += group_heading(group);
    yaml += key_lines(group_keys(), group, "    ", defaults);
  }
  return yaml;
}

}  // namespace
}  // namespace profile_detail

std::string profile_as_yaml(const Profile& profile) {
  return profile_detail::yaml_of(profile, profile_detail::Defaults::kAsComments);
}

std::string drop_ins_as_comments(const LoadedProfile& loaded) {
  std::string comments;
  for (const std::string& path : loaded.drop_ins) {
    comments += fmt::format("# with {}\n", printable(path));
  }
  return comments;
}

std::string profile_as_short_yaml(const Profile& profile) {
  return profile_detail::yaml_of(profile, profile_detail::Defaults::kLeftOut);
}

}  // namespace rdma_qos
