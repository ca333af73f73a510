#include "rdma_qos/profile/encoding.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos::profile_detail {

namespace {

/// What editors and pasting leave in a file. The first entry that matches counts.
constexpr auto kReplacements = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"\r\n", "\n"},  {"\r", "\n"},    {"\ufeff", ""},  {"\u200b", ""},  {"\u2060", ""},
     {"\xa0", " "},   {"\u00a0", " "}, {"\u2000", " "}, {"\u2001", " "}, {"\u2002", " "},
     {"\u2003", " "}, {"\u2004", " "}, {"\u2005", " "}, {"\u2006", " "}, {"\u2007", " "},
     {"\u2008", " "}, {"\u2009", " "}, {"\u200a", " "}, {"\u202f", " "}, {"\u3000", " "}});

}  // namespace

bool is_wide(std::string_view bytes) {
  return bytes.substr(0, 2).find_first_of(std::string_view("\0\xff", 2)) != std::string_view::npos;
}

std::string normalise_text(std::string_view bytes) {
  std::string narrow(bytes);
  if (is_wide(bytes)) {
    std::erase_if(narrow,
                  [](char byte) { return byte == '\0' || byte == '\xfe' || byte == '\xff'; });
  }
  std::string normal;
  for (std::string_view rest = narrow; !rest.empty();) {
    const auto* const found = std::ranges::find_if(
        kReplacements, [&](const auto& entry) { return rest.starts_with(entry.first); });
    const std::string_view next =
        rest.substr(0, std::max<std::size_t>(first_character(rest).bytes.size(), 1));
    const auto [from, to] = found != std::end(kReplacements) ? *found : std::pair(next, next);
    normal += to;
    rest.remove_prefix(from.size());
  }
  return normal;
}

std::optional<std::string> text_of_scalar(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    std::string_view next = first_character(bytes).bytes;
    if (next.empty()) {
      // yaml-cpp writes the escapes \_ and \N without their first byte.
      next = bytes.substr(0, 1);
      if (next != "\xa0" && next != "\x85") {
        return std::nullopt;
      }
      text += '\xc2';
    }
    text += next;
    bytes.remove_prefix(next.size());
  }
  return text;
}

bool has_character_between(std::string_view text, char32_t first, char32_t last) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (const char32_t code = first_character(text).code; code >= first && code <= last) {
      return true;
    }
  }
  return false;
}

bool has_no_control_character(std::string_view text, Diagnostics& diagnostics) {
  Position position{1, 1};
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte < 0x20 && byte != '\t' && byte != '\n') {
      diagnostics.error(
          position,
          fmt::format("control character 0x{:02x}; the file must be plain text in UTF-8", byte));
      return false;
    }
    position = byte == '\n' ? Position{position.line + 1, 1}
                            : Position{position.line, position.column + 1};
  }
  return true;
}

}  // namespace rdma_qos::profile_detail
