#include <fmt/core.h>

#include <cstdio>

#include "rdma_qos/cli/commands.hpp"
#include "rdma_qos/cli/reporting.hpp"
#include "rdma_qos/core/text.hpp"
#include "rdma_qos/doctor/diagnose.hpp"
#include "rdma_qos/output/diagnosis.hpp"

namespace rdma_qos {

ExitCode doctor_command(const Options& options, const Profile& profile) {
  // Switches send LLDP every 30 s unless told otherwise.
  constexpr Duration kSwitchPatience = std::chrono::seconds(35);
  std::optional<Duration> switch_patience;
  if (options.with_switch) {
    switch_patience = options.timeout.value_or(kSwitchPatience);
  }
  const Result<Diagnosis> diagnosis = diagnose(profile, switch_patience);
  if (!diagnosis) {
    say(diagnosis.error().message);
    return ExitCode::kUnknown;
  }
  fmt::print("{}", options.json ? diagnosis_as_json(*diagnosis)
                                : diagnosis_text(*diagnosis, Pen::for_stdout(), options.quiet));
  return exit_code_of(diagnosis->verdict());
}

}  // namespace rdma_qos
