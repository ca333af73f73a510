#include <fmt/format.h>

#include "commands/capture/capture.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/commands.hpp"
#include "rdma_qos/commands/common/reporting.hpp"
#include "rdma_qos/profile/load.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {

ExitCode capture_command(const Options& options) {
  Reconciler reconciler;
  const Result<Capture> capture = capture_host(reconciler, selectors_in(options));
  if (!capture) {
    say(capture.error().message);
    return ExitCode::kUnknown;
  }
  std::string comments;
  LoadedProfile loaded{.profile = capture->profile};
  for (const std::string& note : capture->notes) {
    comments += fmt::format("# {}\n", printable(note));
    loaded.diagnostics.push_back({.severity = Diagnostic::Severity::kWarning, .message = note});
    if (!options.quiet || capture->verdict != Verdict::kInSync) {
      say(note);
    }
  }
  if (capture->profile.groups.empty() && capture->notes.empty() && !options.quiet) {
    say("no RoCE port here differs from a new card");
  }
  fmt::print("{}", options.json ? profile_as_json(loaded)
                                : comments + profile_as_short_yaml(capture->profile));
  return exit_code_of(capture->verdict);
}

}  // namespace rdma_qos
