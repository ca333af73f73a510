#pragma once

#include <optional>

#include "rdma_qos/profile/diagnostics.hpp"

namespace rdma_qos::profile_detail {

/// Whether the file begins as only UTF-16 and UTF-32 do, which are left to yaml-cpp.
bool is_wide(std::string_view bytes);

/// With no BOM, LF line ends and ordinary spaces. Nothing is decoded, so of a wide file only the
/// ASCII comes out right.
std::string normalise_text(std::string_view bytes);

/// Empty unless what yaml-cpp has read is UTF-8.
std::optional<std::string> text_of_scalar(std::string_view bytes);

bool has_character_between(std::string_view text, char32_t first, char32_t last);

inline bool has_curly_quote(std::string_view text) {
  return has_character_between(text, 0x2018, 0x201f);
}

/// Reports the first, such as a NUL or the escape of a colour code. Tabs and LF are fine.
bool has_no_control_character(std::string_view text, Diagnostics& diagnostics);

}  // namespace rdma_qos::profile_detail
