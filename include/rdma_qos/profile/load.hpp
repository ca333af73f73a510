#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/base/log.hpp"
#include "rdma_qos/base/result.hpp"
#include "rdma_qos/model/dcqcn_table.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

struct Diagnostic {
  Severity severity = Severity::kError;
  std::string file;
  /// From 1; 0 when the problem is with the file as a whole.
  int line = 0;
  int column = 0;
  std::string message;

  bool operator==(const Diagnostic&) const = default;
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

/// A profile that the daemon of this or an earlier release has saved. Empty if it is damaged.
std::optional<Profile> parse_saved_profile(std::string_view text, const DcqcnTables& tables);

/// The path and bytes of a profile, and then of each drop-in, until they are too large together.
using ProfileFiles = std::vector<std::pair<std::string, Result<std::string>>>;
ProfileFiles read_profile_files(const std::string& path);
LoadedProfile parse_profile(const ProfileFiles& files, const DcqcnTables& tables);
inline LoadedProfile parse_profile(std::string_view text, const std::string& file,
                                   const DcqcnTables& tables) {
  return parse_profile({{file, std::string(text)}}, tables);
}
inline LoadedProfile load_profile(const std::string& path, const DcqcnTables& tables) {
  return parse_profile(read_profile_files(path), tables);
}

/// X.d for X.yaml or X.yml; any other name has ".d" added.
std::string drop_in_directory(const std::string& profile_path);

/// The paths of the directory's *.yaml files, in byte order; none if there is no such directory.
/// A name that nearly qualifies, such as gpu.yml, is an error.
Result<std::vector<std::string>> list_drop_ins(const std::string& directory);

}  // namespace rdma_qos
