#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "profile/readers.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos {
namespace {

constexpr std::string_view kDriverPrefix = "driver:";

}  // namespace

std::string to_string(const Selector& selector) {
  if (selector.kind == Selector::Kind::kAll) {
    return "all";
  }
  return selector.kind == Selector::Kind::kDriver ? std::string(kDriverPrefix) + selector.text
                                                  : selector.text;
}

namespace profile_detail {
namespace {

constexpr std::size_t kLongestAltname = 127;
constexpr std::string_view kAllowed =
    "an interface, an RDMA device, a PCI address, a glob, driver:NAME or all";

bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_glob(std::string_view text) {
  return has_any(text, "*?[");
}

std::optional<std::string> as_pci_address(const std::string& text) {
  std::vector<std::string> parts = split(text, ":.");
  if (parts.size() == 3) {
    parts.insert(parts.begin(), "0");
  }
  if (parts.size() != 4 || parts[1].size() != 2 || parts[2].size() != 2) {
    return std::nullopt;
  }
  const std::string tail = fmt::format("{}:{}.{}", parts[1], parts[2], parts[3]);
  const auto at_most = [&](std::size_t part, std::uint64_t most) {
    return parse_unsigned("0x" + parts[part]).value_or(most + 1) <= most;
  };
  if ((text != tail && text != parts[0] + ":" + tail) || !at_most(0, 0xffffffff) ||
      !at_most(1, 0xff) || !at_most(2, 0x1f) || parts[3].size() != 1 || !at_most(3, 7)) {
    return std::nullopt;
  }
  // Some tools pad the domain to eight digits.
  return fmt::format("{:04x}:{}", parse_unsigned("0x" + parts[0]).value_or(0), tail);
}

/// Whether a glob of a PCI address begins at the bus, like 3b:00.* and unlike 0000:3b* or *:00.0.
bool lacks_pci_domain(std::string_view glob) {
  if (glob.starts_with('*') || std::count(glob.begin(), glob.end(), ':') != 1) {
    return false;
  }
  int width = 0;
  bool in_brackets = false;
  for (const char character : glob.substr(0, glob.find(':'))) {
    width += in_brackets ? 0 : 1;
    in_brackets = character == '[' || (in_brackets && character != ']');
  }
  return width <= 2;
}

std::optional<Selector> read_pci_selector(const Field& word) {
  const std::string text = lower_case(word.text);
  if (const std::optional<std::string> address = as_pci_address(text)) {
    return Selector{Selector::Kind::kPciAddress, *address};
  }
  if (is_glob(text) && has_only(text, "0123456789abcdef:.*?[]!^-")) {
    return Selector{Selector::Kind::kGlob, lacks_pci_domain(text) ? "0000:" + text : text};
  }
  word.reject(kAllowed, "a name has no colon, and a PCI address looks like 0000:3b:00.0");
  return std::nullopt;
}

std::string driver_example(const Field& field) {
  return fmt::format("{}{}", kDriverPrefix, field.dcqcn_tables.front().modules.front());
}

std::optional<Selector> read_driver(const Field& field, std::string_view name) {
  const std::string driver = lower_case(name);
  if (driver.empty() || !has_only(driver, "abcdefghijklmnopqrstuvwxyz0123456789_-.")) {
    field.reject("driver: and the whole name of one driver, as in " + driver_example(field));
    return std::nullopt;
  }
  return Selector{Selector::Kind::kDriver, driver};
}

/// Why nothing can have this name, if that is so.
std::optional<std::string> name_problem(const std::string& text) {
  if (text.size() > kLongestAltname) {
    return fmt::format("a name has at most {} bytes", kLongestAltname);
  }
  if (has_only(text, ", \t\r\n") || text == "." || text == "..") {
    return "that is not a name";
  }
  if (text == "-") {
    return "indent all items of a list alike";
  }
  if (has_any(text, std::string_view("/\0\v\f", 4))) {
    return "a name has no slash, space or NUL";
  }
  if (std::count(text.begin(), text.end(), '[') != std::count(text.begin(), text.end(), ']')) {
    return "brackets must pair up, with no comma or space inside, as in \"eth[1-4]\"";
  }
  if (has_character_between(text, 0x2010, 0x2027)) {
    return "retype its typographic punctuation as ASCII";
  }
  return std::nullopt;
}

std::optional<Selector> read_selector(const Field& word) {
  const std::string& text = word.text;
  const std::string lower = lower_case(text);
  if (const std::optional<std::string> problem = name_problem(text)) {
    word.reject(kAllowed, *problem);
    return std::nullopt;
  }
  if (lower.starts_with(kDriverPrefix)) {
    return read_driver(word, lower.substr(kDriverPrefix.size()));
  }
  if (has_any(text, ":")) {
    return read_pci_selector(word);
  }
  if (text.starts_with('-')) {
    word.warning(fmt::format("{} is taken as a name; in a list, put a space after the dash",
                             in_quotes(text)));
  } else if (has_any(text, ";|{}$#\"'")) {
    word.warning(
        fmt::format("{} is taken as one name, punctuation and all; separate names with "
                    "commas, or use a glob such as \"eth[1-4]\"",
                    in_quotes(text)));
  }
  return selector_for(text);
}

/// YAML reads `driver: NAME`, with the space, as a map.
bool is_driver_map(const YAML::Node& node) {
  return node.IsMap() && node.size() == 1 && folded(node.begin()->first.Scalar()) == "driver";
}

}  // namespace

std::vector<Selector> read_selectors(const Field& field) {
  std::vector<Selector> selectors;
  const auto add = [&](std::optional<Selector> selector) {
    if (selector) {
      selectors.push_back(std::move(*selector));
    }
  };
  // Set between the two words of "driver: NAME".
  bool driver_follows = false;
  for_each_word(field, [&](const Field& word) {
    if (driver_follows) {
      driver_follows = false;
      add(read_driver(word, word.text));
    } else if (is_driver_map(word.node)) {
      const Field driver = word.with(word.node.begin()->second);
      add(read_driver(driver, driver.text));
    } else if (!word.node.IsScalar()) {
      word.reject(kAllowed);
    } else if (lower_case(word.text) == kDriverPrefix) {
      driver_follows = true;
    } else {
      add(read_selector(word));
    }
  });
  if (driver_follows) {
    field.error("driver: needs a name, as in " + driver_example(field));
  }
  return selectors;
}

}  // namespace profile_detail

Selector selector_for(const std::string& text) {
  const std::string lower = lower_case(text);
  if (const std::optional<std::string> address = profile_detail::as_pci_address(lower)) {
    return {Selector::Kind::kPciAddress, *address};
  }
  if (lower.starts_with(kDriverPrefix)) {
    return {Selector::Kind::kDriver, lower.substr(kDriverPrefix.size())};
  }
  if (lower == "all") {
    return {Selector::Kind::kAll, ""};
  }
  return {profile_detail::is_glob(text) ? Selector::Kind::kGlob : Selector::Kind::kName, text};
}
}  // namespace rdma_qos
