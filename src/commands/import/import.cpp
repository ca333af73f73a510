#include "commands/import/import.hpp"

#include <optional>

#include <fmt/format.h>

#include "commands/import/shell_tokens.hpp"
#include "commands/import/variables.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/profile/encoding.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

using import_detail::Variables;
using profile_detail::Diagnostics;

constexpr std::size_t kMostScriptBytes = std::size_t{128} << 10U;

LoadedProfile outcome(std::optional<Profile> profile, const Diagnostics& diagnostics) {
  if (diagnostics.error_count() > 0) {
    profile.reset();
  }
  return {std::move(profile), diagnostics.in_file_order()};
}

/// Pasting adds them, and they would hide the end of a here-document or of a continued line.
std::string without_trailing_spaces(std::string_view text) {
  std::string trimmed;
  for (const char character : text) {
    if (character == '\n') {
      trimmed.erase(trimmed.find_last_not_of(" \t") + 1);
    }
    trimmed += character;
  }
  return trimmed;
}

std::optional<Profile> profile_of_script(std::string_view bytes, Diagnostics& diagnostics) {
  if (bytes.size() > kMostScriptBytes) {
    diagnostics.error({}, "the script is larger than 128 KiB");
    return std::nullopt;
  }
  const std::string script = without_trailing_spaces(profile_detail::normalise_text(bytes));
  if (!profile_detail::has_no_control_character(script, diagnostics)) {
    return std::nullopt;
  }
  Variables variables;
  try {
    variables = import_detail::variables_of_script(script);
  } catch (const import_detail::ShellError& error) {
    diagnostics.error(error.position, error.what());
    return std::nullopt;
  }
  if (!import_detail::has_spiderpool_variable(variables)) {
    diagnostics.error({},
                      "it sets none of the variables of rdma-qos.sh; expected lines such as "
                      "GPU_RDMA_PRIORITY=5, as in /usr/local/bin/rdma_qos.sh");
  }
  return import_detail::spiderpool_profile(variables, diagnostics);
}

}  // namespace

LoadedProfile import_environment(const std::vector<std::string>& environment) {
  Variables variables;
  for (const std::string& entry : environment) {
    if (const std::size_t equals = entry.find('='); equals != std::string::npos) {
      variables[entry.substr(0, equals)].value = entry.substr(equals + 1);
    }
  }
  Diagnostics diagnostics("environment");
  if (!import_detail::has_spiderpool_variable(variables)) {
    diagnostics.warning({},
                        "none of the variables of rdma-qos.sh is set, so these are its defaults; "
                        "for what a host has, use --import /usr/local/bin/rdma_qos.sh");
  }
  return outcome(import_detail::spiderpool_profile(variables, diagnostics), diagnostics);
}

LoadedProfile import_script(std::string_view bytes, const std::string& file) {
  Diagnostics diagnostics(file);
  return outcome(profile_of_script(bytes, diagnostics), diagnostics);
}

LoadedProfile import_file(const std::string& path) {
  // One byte more than the limit shows that the file is over it.
  const Result<std::string> bytes = read_regular_file(path, kMostScriptBytes + 1, "the script");
  if (!bytes) {
    return {.diagnostics = {{.file = path, .message = bytes.error().message}}};
  }
  return import_script(*bytes, path);
}

ExitCode import_command(const Options& options) {
  const LoadedProfile imported =
      options.operand ? import_file(*options.operand) : import_environment(whole_environment());
  print_diagnostics(imported, options);
  if (options.json) {
    fmt::print("{}", profile_document(imported, ""));
  } else if (imported.profile) {
    fmt::print("# Imported from Spiderpool's rdma-qos.sh.\n{}",
               profile_as_short_yaml(*imported.profile));
  }
  return imported.profile ? ExitCode::kOk : ExitCode::kBadProfile;
}

}  // namespace rdma_qos
