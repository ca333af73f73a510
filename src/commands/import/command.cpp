#include <unistd.h>

#include <string>
#include <vector>

#include <fmt/format.h>

#include "commands/import/import.hpp"
#include "rdma_qos/commands/common/commands.hpp"
#include "rdma_qos/commands/common/reporting.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

std::vector<std::string> own_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    entries.emplace_back(*entry);
  }
  return entries;
}

}  // namespace

ExitCode import_command(const Options& options) {
  const LoadedProfile imported = options.import_path ? import_file(*options.import_path)
                                                     : import_environment(own_environment());
  print_diagnostics(imported, options);
  if (options.json) {
    fmt::print("{}", profile_as_json(imported));
  } else if (imported.profile) {
    fmt::print("# Imported from Spiderpool's rdma-qos.sh.\n{}",
               profile_as_short_yaml(*imported.profile));
  }
  return imported.profile ? ExitCode::kOk : ExitCode::kBadProfile;
}

}  // namespace rdma_qos
