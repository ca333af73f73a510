#include <fmt/format.h>

#include "daemon/daemon.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

std::optional<Profile> load_and_log(const std::string& path, bool is_reload) {
  const LoadedProfile loaded = load_profile(path, dcqcn_tables());
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    log_message(diagnostic.severity, to_string(diagnostic));
  }
  if (!loaded.profile) {
    log_entry(
        {Severity::kError,
         fmt::format("rejected {}; {}", path,
                     is_reload ? "the last good profile stays in force" : "nothing was written"),
         message_id::kProfileRejected});
    return std::nullopt;
  }
  const std::string drop_ins =
      loaded.drop_ins.empty() ? "" : " and " + count_of(loaded.drop_ins.size(), "drop-in");
  log_entry({Severity::kInfo,
             fmt::format("loaded {}{}: {}{}", path, drop_ins,
                         count_of(loaded.profile->groups.size(), "group"),
                         loaded.profile->mode == Mode::kObserve ? ", observing only" : ""),
             message_id::kProfileLoaded});
  return loaded.profile;
}

}  // namespace rdma_qos
