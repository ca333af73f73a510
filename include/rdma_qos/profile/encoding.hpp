#pragma once

#include <string>
#include <string_view>

namespace rdma_qos::profile_detail {

/// Reads UTF-8, taking each byte that is not valid there as Latin-1.
std::u32string decode_utf8(std::string_view bytes);
std::string encode_utf8(std::u32string_view characters);

/// Whether `normalise_text` would replace or drop the character, as a stray from pasting.
bool is_unusual_space(char32_t character);

/// A file in UTF-8, -16, -32 or Latin-1 as UTF-8 with no BOM, LF line ends and ordinary spaces.
std::string normalise_text(std::string_view bytes);

bool has_curly_quote(std::string_view text);

}  // namespace rdma_qos::profile_detail
