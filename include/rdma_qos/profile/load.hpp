#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

struct Diagnostic {
  enum class Severity { kWarning, kError };

  Severity severity = Severity::kError;
  std::string file;
  /// From 1; 0 when the problem is with the file as a whole.
  int line = 0;
  int column = 0;
  std::string message;
};

/// "file:line:column: error: message", on one printable line.
std::string to_string(const Diagnostic& diagnostic);

struct LoadedProfile {
  /// Empty when there is an error among the diagnostics.
  std::optional<Profile> profile;
  /// File by file, in the order of each.
  std::vector<Diagnostic> diagnostics;
  /// The files that were read after the main one.
  std::vector<std::string> drop_ins;
};

LoadedProfile parse_profile(std::string_view text, const std::string& file);
/// The file together with its drop-ins.
LoadedProfile load_profile(const std::string& path);

}  // namespace rdma_qos
