#include "rdma_qos/commands/common/command.hpp"
#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/health.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/output/report.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

/// The daemon's verdict is taken if it is about this profile, and has counters to go by.
Result<SampledHost> examine(Kernel& kernel, const Options& options, const Profile& profile) {
  const EngineOptions pass{.depth = Depth::kEverything};
  const Result<Health, HealthFinding> daemons = daemons_health();
  if (daemons && daemons->window_seconds() > 0 &&
      note_on_profile_in_force(options.profile_path, options.profile_digest).empty()) {
    return run_pass(kernel, profile, pass).transform([&](const Report& report) {
      return SampledHost{*daemons, report};
    });
  }
  return sample_host(kernel, profile, pass,
                     daemons ? std::vector<HealthFinding>() : std::vector{daemons.error()});
}

/// Takes every port into a nameless group that wants nothing of it. A spare port needs no link.
Profile profile_of_every_port() {
  Group group{.nics = {{Selector::Kind::kAll}},
              .rdma = {.keep = true},
              .cnp = {.keep = true},
              .health = HealthLimits{.ignore = {HealthCheck::kLink, HealthCheck::kGid}}};
  group.settings = {{Setting::kTrust, kKeep}, {Setting::kRoceMode, kKeep}};
  return {.groups = {group}};
}

}  // namespace

ExitCode doctor_command(const Options& options, const Profile& profile) {
  LinuxKernel kernel;
  const Result<SampledHost> examined = examine(kernel, options, profile);
  const Profile scope = profile.groups.empty() ? profile_of_every_port() : profile;
  const Result<SampledHost> sampled =
      examined && profile.groups.empty() ? sample_host(kernel, scope, {}, {}) : examined;
  const Result<HostSnapshot> scanned = sampled ? scan_host(kernel, scope) : sampled.error();
  if (!scanned) {
    return fail(ExitCode::kUnknown, scanned.error().message);
  }
  const CheckContext host{scanned->topology, scanned->assignment, examined->report, kernel};
  Diagnosis diagnosis{.devices = list_device_facts(host), .settings = verdict_of(host.report)};
  FindingList& findings = diagnosis.findings;
  // Causes go before the wrong settings that follow from them.
  for (const auto check :
       {check_obstacles, check_settings, check_interfaces, check_adapters, check_multi_rail,
        check_applications, check_library_devices, check_gpus, check_memlock, check_smc}) {
    append(findings, check(host));
  }
  add_health_findings(examined->health, findings);
  add_health_findings(profile.groups.empty() ? sampled->health : Health{}, findings);
  append(findings, check_versions(diagnosis.devices));
  if (options.with_switch) {
    append(findings, check_switch(host, options.timeout));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::level);
  if (options.json) {
    Json document = diagnosis_as_json(diagnosis);
    document.update({{"time", utc_time(std::chrono::system_clock::now())},
                     {"kernel", trim(read_file(kReleaseFile).value_or(""))},
                     {"health", health_as_json(examined->health)},
                     {"query", report_as_json(host.report, false)},
                     {"profile", profile_as_json({profile}).at("profile")}});
    fmt::print("{}", json_with_meta(document, options));
  } else {
    fmt::print("{}", diagnosis_text(diagnosis, Pen::for_stdout(), options.quiet));
  }
  return exit_code_of(diagnosis.verdict());
}

}  // namespace rdma_qos
