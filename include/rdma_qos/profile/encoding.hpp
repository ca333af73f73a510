#pragma once

#include "rdma_qos/profile/diagnostics.hpp"

namespace rdma_qos::profile_detail {

/// A file in UTF-8, -16, -32 or Latin-1 as UTF-8 with no BOM, LF line ends and ordinary spaces.
std::string normalise_text(std::string_view bytes);

/// Valid UTF-8, with each byte that was not taken as Latin-1.
std::string repair_utf8(std::string_view bytes);

/// Whether `normalise_text` would replace or drop the character, as a stray from pasting.
bool is_unusual_space(char32_t character);

bool has_character_between(std::string_view text, char32_t first, char32_t last);

inline bool has_curly_quote(std::string_view text) {
  return has_character_between(text, 0x2018, 0x201f);
}

/// Reports the first, such as a NUL or the escape of a colour code. Tabs and LF are fine.
bool has_no_control_character(std::string_view text, Diagnostics& diagnostics);

}  // namespace rdma_qos::profile_detail
