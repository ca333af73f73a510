#include "rdma_qos/profile/encoding.hpp"

#include <iconv.h>

#include <cerrno>

#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos::profile_detail {

namespace {

/// Whatever is not valid in `encoding` becomes U+FFFD.
std::string to_utf8(std::string_view bytes, const char* encoding, std::size_t unit_size) {
  iconv_t opened = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw std::runtime_error(system_error(errno, fmt::format("reading {}", encoding)).message);
  }
  const Handle<void, iconv_close> converter(opened);
  std::string text(bytes.size() * 3, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  while (::iconv(converter.get(), &in, &left, &out, &room) == SIZE_MAX) {
    out = std::ranges::copy(std::string_view("\ufffd"), out).out;
    in += std::min(left, unit_size);
    left -= std::min(left, unit_size);
  }
  return {text.data(), out};
}

/// yaml-cpp applies the same rule of YAML's, but keeps the decoded text to itself, and cannot read
/// pasted spaces: a file starts with a BOM or with ASCII, and either shows width and byte order.
std::string as_utf8(std::string_view bytes) {
  for (const auto& [encoding, size] :
       {std::pair{"UTF-32LE", 4U}, {"UTF-32BE", 4U}, {"UTF-16LE", 2U}, {"UTF-16BE", 2U}}) {
    const std::string_view unit = bytes.substr(0, size);
    const bool may_be_wide =
        unit.find_first_of(std::string_view("\0\xff", 2)) != std::string_view::npos;
    const char32_t first = may_be_wide ? first_character(to_utf8(unit, encoding, size)).code : 0;
    if (first == 0xfeff || (first > 0 && first < 0x80)) {
      return to_utf8(bytes, encoding, size);
    }
  }
  return repair_utf8(bytes);
}

bool has_no_width(char32_t character) {
  return character == 0xfeff || character == 0x200b || character == 0x2060;
}

}  // namespace

std::string repair_utf8(std::string_view bytes) {
  // Windows has its curly quotes where Latin-1 has control characters.
  constexpr std::array kQuotes{"\u2018", "\u2019", "\u201c", "\u201d"};
  std::string text;
  while (!bytes.empty()) {
    const std::string_view valid = first_character(bytes).bytes;
    if (const unsigned byte = static_cast<unsigned char>(bytes.front()); valid.empty()) {
      text += byte - 0x91 < kQuotes.size() ? kQuotes.at(byte - 0x91)
                                           : std::string{static_cast<char>(0xc0U | byte >> 6U),
                                                         static_cast<char>(byte & 0xbfU)};
    }
    text += valid;
    bytes.remove_prefix(std::max<std::size_t>(valid.size(), 1));
  }
  return text;
}

bool is_unusual_space(char32_t character) {
  return has_no_width(character) || character == 0xa0 || character == 0x202f ||
         character == 0x3000 || (character >= 0x2000 && character <= 0x200a);
}

std::string normalise_text(std::string_view bytes) {
  const std::string text = as_utf8(bytes);
  std::string normal;
  for (std::string_view rest = text; !rest.empty();) {
    const auto [code, spelling] = first_character(rest);
    if (!rest.starts_with("\r\n") && !has_no_width(code)) {
      normal += code == '\r' ? "\n" : is_unusual_space(code) ? " " : spelling;
    }
    rest.remove_prefix(std::max<std::size_t>(spelling.size(), 1));
  }
  return normal;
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
          position, fmt::format("control character 0x{:02x}; the file must be plain text", byte));
      return false;
    }
    position = byte == '\n' ? Position{position.line + 1, 1}
                            : Position{position.line, position.column + 1};
  }
  return true;
}

}  // namespace rdma_qos::profile_detail
