#include <cerrno>

#include "commands/watch/watch.hpp"
#include "rdma_qos/commands/common/commands.hpp"
#include "rdma_qos/commands/common/reporting.hpp"

namespace rdma_qos {

ExitCode watch_command(const Options& options, const Profile& profile) {
  WatchOptions watch{.count = options.count,
                     .interval = options.interval.value_or(std::chrono::seconds(1)),
                     .json = options.json};
  for (const std::string& nic : options.nics) {
    watch.only.push_back(selector_for(nic));
  }
  const Result<> result = run_watch(profile, watch);
  if (result) {
    return ExitCode::kOk;
  }
  say(result.error().message);
  return result.failed_with(ENODEV) ? ExitCode::kWrong : ExitCode::kUnknown;
}

}  // namespace rdma_qos
