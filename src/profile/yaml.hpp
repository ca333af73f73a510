#pragma once

#include <yaml-cpp/yaml.h>

#include "rdma_qos/profile/diagnostics.hpp"

namespace rdma_qos::profile_detail {

inline constexpr std::size_t kMostNodes = 100'000;
inline constexpr std::size_t kMostExpandedMiB = 2;

/// How much has been parsed, with aliases expanded. The files of a profile share the limits.
struct ParsedAmount {
  std::size_t nodes = 0;
  std::size_t bytes = 0;

  bool is_over_limit() const { return nodes > kMostNodes || bytes > kMostExpandedMiB << 20U; }
};

inline Position position_of(const YAML::Mark& mark) {
  return {mark.line + 1, mark.column + 1};
}

/// The one document of a normalised text; null if there is none, or after an error. It has no
/// cycle, and is small and shallow enough to walk recursively with its aliases expanded.
YAML::Node parse_yaml(std::string_view bytes, ParsedAmount& amount, Diagnostics& diagnostics);

/// Reports what yaml-cpp would misread, or need too much memory for.
bool is_fit_to_parse(std::string_view text, bool was_wide, Diagnostics& diagnostics);

/// Adds a hint to yaml-cpp's error. `opening` is that of the innermost list or map that was open.
void report_syntax_error(std::string_view text, const YAML::Exception& error, Position opening,
                         Diagnostics& diagnostics);

/// Whether `text` looks like "priority:5", which YAML reads as one word.
bool lacks_space_after_colon(std::string_view text);

}  // namespace rdma_qos::profile_detail
