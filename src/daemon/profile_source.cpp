#include "daemon/profile_source.hpp"

#include <fmt/format.h>

#include "rdma_qos/output/terminal.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

std::optional<Profile> load_and_log(const std::string& path, const Log& log, bool is_reload) {
  const LoadedProfile loaded = load_profile(path);
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    log.write({diagnostic.severity == Diagnostic::Severity::kError ? Severity::kError
                                                                   : Severity::kWarning,
               to_string(diagnostic)});
  }
  if (!loaded.profile) {
    log.write(
        {Severity::kError,
         fmt::format("rejected {}; {}", path,
                     is_reload ? "the last good profile stays in force" : "nothing was written"),
         message_id::kProfileRejected});
    return std::nullopt;
  }
  const std::string drop_ins =
      loaded.drop_ins.empty() ? "" : " and " + count_of(loaded.drop_ins.size(), "drop-in");
  log.write({Severity::kInfo,
             fmt::format("loaded {}{}: {}{}", path, drop_ins,
                         count_of(loaded.profile->groups.size(), "group"),
                         loaded.profile->mode == Mode::kObserve ? ", observing only" : ""),
             message_id::kProfileLoaded});
  return loaded.profile;
}

}  // namespace rdma_qos
