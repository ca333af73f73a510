#pragma once

#include <algorithm>
#include <string_view>

#include "commands/import/import.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {

/// What must hold for any bytes at all: an error, or a profile that loads back without a word.
inline bool imports_soundly(std::string_view script) {
  const LoadedProfile imported = import_script(script, "f");
  const bool has_error =
      std::ranges::count(imported.diagnostics, Severity::kError, &Diagnostic::severity) > 0;
  if (!imported.profile) {
    return has_error;
  }
  const LoadedProfile loaded =
      parse_profile(profile_as_short_yaml(*imported.profile), "f", dcqcn_tables());
  return !has_error && loaded.diagnostics.empty() && loaded.profile == imported.profile;
}

}  // namespace rdma_qos
