#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

/// A file that was cut to nothing is valid too, and must not let jobs start.
ExitCode query_without_groups(Kernel& kernel, const Profile& profile, const EngineOptions& pass,
                              const Options& options) {
  const Condition why{Status::kMissing, "the profile has no group, so no port is kept lossless",
                      "rdma-qosd --list suggests groups"};
  if (options.json || !options.wait) {
    Result<Report> report = run_pass(kernel, profile, pass);
    if (report && options.json) {
      report->groups.push_back({.condition = why});
    }
    print_report(report, options);
  }
  return fail(ExitCode::kWrong, why.reason + "; " + why.remedy);
}

}  // namespace

/// With --wait, it asks again until all is in sync.
ExitCode query_command(const Options& options, const Profile& profile) {
  LinuxKernel kernel;
  // --wait 0 asks once, however long that takes.
  const std::chrono::seconds limit =
      options.wait.value_or(options.timeout.value_or(std::chrono::seconds(0)));
  const bool has_limit = limit.count() > 0;
  const bool has_groups = !profile.groups.empty();
  const EngineOptions pass{.depth = Depth::kEverything,
                           .only = options.nics,
                           .deadline = has_limit ? kernel.now() + limit : kNever,
                           .until_in_sync = has_limit && options.wait && has_groups};
  return has_groups ? print_report(run_pass(kernel, profile, pass), options)
                    : query_without_groups(kernel, profile, pass, options);
}

}  // namespace rdma_qos
