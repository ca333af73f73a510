#include <cstdio>

#include <fmt/format.h>

#include "commands/probe/output.hpp"
#include "commands/probe/probe.hpp"
#include "rdma_qos/commands/common/commands.hpp"
#include "rdma_qos/commands/common/reporting.hpp"
#include "rdma_qos/reconcile/reconciler.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint16_t kDefaultProbePort = 18520;
constexpr Duration kDefaultProbeTimeout = std::chrono::seconds(60);

}  // namespace

ExitCode probe_command(const Options& options, const Profile& profile) {
  const Time deadline = Clock::now() + options.timeout.value_or(kDefaultProbeTimeout);
  const Result<Endpoint> endpoint =
      Endpoint::parse(options.address, options.port.value_or(kDefaultProbePort));
  if (!endpoint) {
    say(endpoint.error().message);
    return ExitCode::kUsage;
  }
  const auto on_progress = [&](const std::string& message) {
    if (!options.quiet) {
      say(message);
    }
  };
  const Result<Assignment> assignment = Reconciler().scan(profile);
  const ProbeReport report =
      assignment ? run_probe({*endpoint, options.listen, deadline, on_progress}, *assignment)
                 : ProbeReport{.error = assignment.error().message};

  const Verdict verdict = verdict_of(report);
  if (options.json) {
    fmt::print("{}", probe_as_json(report));
  } else if (!options.quiet || verdict != Verdict::kInSync) {
    fmt::print("{}", probe_text(report, Pen::for_stdout()));
  }
  if (!report.error.empty()) {
    say(report.error);
  }
  return exit_code_of(verdict);
}

}  // namespace rdma_qos
