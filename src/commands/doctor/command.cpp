#include "rdma_qos/commands/common/command.hpp"
#include "commands/doctor/checks.hpp"
#include "rdma_qos/reconcile/pass.hpp"

namespace rdma_qos {

ExitCode doctor_command(const Options& options, const Profile& profile) {
  // Switches send LLDP every 30 s unless told otherwise.
  constexpr std::chrono::seconds kLldpTimeout{35};
  LinuxKernel kernel;
  Reconciler reconciler(kernel);
  const Result<Report> report = run_pass(reconciler, profile, {.depth = Depth::kEverything});
  const Result<Assignment> assignment = report ? reconciler.scan(profile) : report.error();
  if (!assignment) {
    return fail(ExitCode::kUnknown, assignment.error().message);
  }
  const CheckContext host{reconciler.topology(), *assignment, *report, kernel};
  Diagnosis diagnosis{.devices = list_device_facts(host), .settings = verdict_of(*report)};
  FindingList& findings = diagnosis.findings;
  // Causes go before the wrong settings that follow from them.
  for (const auto check :
       {check_obstacles, check_settings, check_interfaces, check_adapters, check_multi_rail,
        check_applications, check_gpus, check_smc, check_loss}) {
    append(findings, check(host));
  }
  append(findings, check_versions(diagnosis.devices));
  if (options.with_switch) {
    append(findings, check_switch(host, options.timeout.value_or(kLldpTimeout)));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::level);
  fmt::print("{}", options.json ? json_with_meta(diagnosis_as_json(diagnosis), options)
                                : diagnosis_text(diagnosis, Pen::for_stdout(), options.quiet));
  return exit_code_of(diagnosis.verdict());
}

}  // namespace rdma_qos
