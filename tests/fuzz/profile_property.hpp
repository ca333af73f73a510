#pragma once

#include <algorithm>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/load.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {

/// What must hold for any input: a refusal says why in printable lines, and a profile that is
/// printed loads back equal.
inline bool is_refused_or_round_trips(const LoadedProfile& loaded) {
  const bool has_error =
      std::ranges::count(loaded.diagnostics, Severity::kError, &Diagnostic::severity) != 0;
  const bool is_printable =
      std::ranges::all_of(loaded.diagnostics, [](const Diagnostic& diagnostic) {
        return printable(to_string(diagnostic)) == to_string(diagnostic);
      });
  if (!is_printable || json_text(profile_as_json(loaded)).empty() ||
      has_error == loaded.profile.has_value()) {
    return false;
  }
  return has_error ||
         (parse_profile(profile_as_yaml(*loaded.profile), "", dcqcn_tables()).profile ==
              loaded.profile &&
          parse_profile(profile_as_short_yaml(*loaded.profile), "", dcqcn_tables()).profile ==
              loaded.profile);
}

}  // namespace rdma_qos
