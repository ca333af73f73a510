#pragma once

#include <string>
#include <string_view>

#include "rdma_qos/profile/diagnostics.hpp"

namespace rdma_qos::profile_detail {

/// Reports the first, such as a NUL or the escape of a colour code. Tabs and LF are fine.
bool has_no_control_character(std::string_view text, Diagnostics& diagnostics);

/// Reports what the YAML parser would misread, or need too much memory for.
bool is_fit_to_parse(std::string_view text, Diagnostics& diagnostics);

struct SyntaxError {
  Position position;
  std::string message;
  /// How far the parser had read.
  int last_line = 0;
};

/// Reports the parser's error with its likely cause, which is often on an earlier line.
void report_syntax_error(std::string_view text, const SyntaxError& error, Diagnostics& diagnostics);

/// Whether `text` looks like "priority:5", which YAML reads as one word.
bool lacks_space_after_colon(std::string_view text);

}  // namespace rdma_qos::profile_detail
