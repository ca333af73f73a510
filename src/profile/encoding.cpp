#include "rdma_qos/profile/encoding.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace rdma_qos::profile_detail {
namespace {

constexpr char32_t kByteOrderMark = 0xfeff;
constexpr char32_t kReplacement = 0xfffd;

bool is_unicode(char32_t code) {
  return code < 0xd800 || (code > 0xdfff && code <= 0x10ffff);
}

std::size_t utf8_length(char32_t code) {
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

std::optional<char32_t> leading_multibyte_character(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead >= 0xf8 || bytes.size() < length) {
    return std::nullopt;
  }
  char32_t code = lead & (0x7fU >> length);
  for (const char character : bytes.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(character);
    if ((byte & 0xc0U) != 0x80) {
      return std::nullopt;
    }
    code = code << 6U | (byte & 0x3fU);
  }
  return is_unicode(code) && utf8_length(code) == length ? std::optional(code) : std::nullopt;
}

/// Windows has its curly quotes where Latin-1 has control characters.
char32_t from_latin1(unsigned char byte) {
  constexpr std::u32string_view kQuotes = U"\u2018\u2019\u201c\u201d";
  return byte >= 0x91 && byte <= 0x94 ? kQuotes[byte - 0x91U] : byte;
}

struct WideEncoding {
  std::size_t width;
  bool big_endian;

  char32_t unit_at(std::string_view bytes, std::size_t offset) const {
    char32_t unit = 0;
    for (std::size_t i = 0; i < width; ++i) {
      const std::size_t index = offset + (big_endian ? i : width - 1 - i);
      unit = unit << 8U | static_cast<unsigned char>(bytes[index]);
    }
    return unit;
  }
};

/// A profile starts with a BOM or an ASCII character, and either shows the width and byte order.
std::optional<WideEncoding> wide_encoding_of(std::string_view bytes) {
  constexpr std::array<WideEncoding, 4> kEncodings{{{4, false}, {4, true}, {2, false}, {2, true}}};
  for (const WideEncoding encoding : kEncodings) {
    const char32_t first = bytes.size() < encoding.width ? 0 : encoding.unit_at(bytes, 0);
    if (first == kByteOrderMark || (first > 0 && first < 0x80)) {
      return encoding;
    }
  }
  return std::nullopt;
}

std::u32string decode_wide(std::string_view bytes, WideEncoding encoding) {
  std::u32string characters;
  for (std::size_t offset = 0; offset + encoding.width <= bytes.size(); offset += encoding.width) {
    const char32_t unit = encoding.unit_at(bytes, offset);
    const bool ends_pair =
        unit >> 10U == 0x37 && !characters.empty() && characters.back() >> 10U == 0x36;
    if (ends_pair) {
      characters.back() = 0x10000 + ((characters.back() & 0x3ffU) << 10U | (unit & 0x3ffU));
    } else {
      characters += unit;
    }
  }
  if (bytes.size() % encoding.width != 0) {
    characters += kReplacement;
  }
  return characters;
}

bool has_no_width(char32_t character) {
  return character == kByteOrderMark || character == 0x200b || character == 0x2060;
}

}  // namespace

std::u32string decode_utf8(std::string_view bytes) {
  std::u32string characters;
  while (!bytes.empty()) {
    const std::optional<char32_t> code = leading_multibyte_character(bytes);
    characters += code ? *code : from_latin1(static_cast<unsigned char>(bytes.front()));
    bytes.remove_prefix(code ? utf8_length(*code) : 1);
  }
  return characters;
}

std::string encode_utf8(std::u32string_view characters) {
  constexpr std::array<unsigned, 5> kLeadOfLength{0, 0, 0xc0, 0xe0, 0xf0};
  std::string bytes;
  for (const char32_t character : characters) {
    const char32_t code = is_unicode(character) ? character : kReplacement;
    std::size_t left = utf8_length(code);
    bytes += static_cast<char>(kLeadOfLength[left] | code >> (6 * (left - 1)));
    while (--left > 0) {
      bytes += static_cast<char>(0x80U | (code >> (6 * (left - 1)) & 0x3fU));
    }
  }
  return bytes;
}

bool is_unusual_space(char32_t character) {
  return has_no_width(character) || character == 0xa0 || character == 0x202f ||
         character == 0x3000 || (character >= 0x2000 && character <= 0x200a);
}

std::string normalise_text(std::string_view bytes) {
  const std::optional<WideEncoding> wide = wide_encoding_of(bytes);
  std::u32string normal;
  char32_t previous = 0;
  for (const char32_t character : wide ? decode_wide(bytes, *wide) : decode_utf8(bytes)) {
    const bool ends_crlf = character == '\n' && previous == '\r';
    if (!ends_crlf && !has_no_width(character)) {
      normal += character == '\r' ? U'\n' : is_unusual_space(character) ? U' ' : character;
    }
    previous = character;
  }
  return encode_utf8(normal);
}

bool has_curly_quote(std::string_view text) {
  const std::u32string characters = decode_utf8(text);
  return std::any_of(characters.begin(), characters.end(),
                     [](char32_t code) { return code >= 0x2018 && code <= 0x201f; });
}

}  // namespace rdma_qos::profile_detail
