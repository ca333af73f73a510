#include <cstdio>

#include <fmt/format.h>

#include "commands/doctor/diagnose.hpp"
#include "commands/doctor/output.hpp"
#include "rdma_qos/commands/common/commands.hpp"
#include "rdma_qos/commands/common/reporting.hpp"

namespace rdma_qos {

ExitCode doctor_command(const Options& options, const Profile& profile) {
  // Switches send LLDP every 30 s unless told otherwise.
  constexpr Duration kLldpTimeout = std::chrono::seconds(35);
  std::optional<Duration> lldp_timeout;
  if (options.with_switch) {
    lldp_timeout = options.timeout.value_or(kLldpTimeout);
  }
  const Result<Diagnosis> diagnosis = diagnose(profile, lldp_timeout);
  if (!diagnosis) {
    say(diagnosis.error().message);
    return ExitCode::kUnknown;
  }
  fmt::print("{}", options.json ? diagnosis_as_json(*diagnosis)
                                : diagnosis_text(*diagnosis, Pen::for_stdout(), options.quiet));
  return exit_code_of(diagnosis->verdict());
}

}  // namespace rdma_qos
