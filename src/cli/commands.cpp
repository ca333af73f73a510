#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include <fmt/format.h>

#include "rdma_qos/commands/common/commands.hpp"
#include "rdma_qos/commands/common/reporting.hpp"
#include "rdma_qos/daemon/daemon.hpp"
#include "rdma_qos/profile/print.hpp"
#include "rdma_qos/reconcile/pass.hpp"

namespace rdma_qos {
namespace {

constexpr Duration kWaitInterval = std::chrono::milliseconds(250);

ExitCode check(const Options& options) {
  const LoadedProfile loaded = load_profile(options.profile_path);
  print_diagnostics(loaded, options);
  if (options.json) {
    fmt::print("{}", profile_as_json(loaded));
  } else if (loaded.profile && !options.quiet) {
    fmt::print("{}{}", drop_ins_as_comments(loaded), profile_as_yaml(*loaded.profile));
  }
  return loaded.profile ? ExitCode::kOk : ExitCode::kBadProfile;
}

Result<Report> query(Reconciler& reconciler, const Profile& profile, const Options& options) {
  return run_pass(reconciler, profile,
                  {.depth = Depth::kEverything, .only = selectors_in(options)});
}

Result<Report> once(Reconciler& reconciler, const Profile& profile, const Options& options) {
  return run_pass(reconciler, profile,
                  {.write = !options.dry_run,
                   .depth = options.verbose ? Depth::kEverything : Depth::kManaged,
                   .on_visit = journal_changes(Trigger::kOnce)});
}

Result<Report> wait(Reconciler& reconciler, const Profile& profile, const Options& options) {
  const Time deadline = Clock::now() + options.wait;
  while (true) {
    reconciler.scanner().forget_all();
    Result<Report> report = query(reconciler, profile, options);
    if ((report && verdict_of(*report) == Verdict::kInSync) || Clock::now() >= deadline) {
      return report;
    }
    std::this_thread::sleep_for(kWaitInterval);
  }
}

template <typename Command>
ExitCode with_profile(const Options& options, Command command) {
  const LoadedProfile loaded = load_profile(options.profile_path);
  print_diagnostics(loaded, options);
  return loaded.profile ? command(options, *loaded.profile) : ExitCode::kBadProfile;
}

template <auto Pass>
ExitCode report_on_host(const Options& options, const Profile& profile) {
  Reconciler reconciler;
  const Result<Report> report = Pass(reconciler, profile, options);
  if (const std::string trouble = reconciler.state().error(); !trouble.empty()) {
    say(trouble);
  }
  return print_report(report, options);
}

}  // namespace

ExitCode run_command(const Options& options) {
  using Command = Options::Command;
  const bool writes = options.command == Command::kDaemon || options.command == Command::kOnce ||
                      options.command == Command::kRestore;
  if (writes && !options.dry_run && ::geteuid() != 0) {
    fmt::print(stderr,
               "rdma-qosd: changing settings needs root; --query, --check and --dry-run do not\n");
    return ExitCode::kNeedsRoot;
  }
  switch (options.command) {
    case Command::kCheck:
      return check(options);
    case Command::kQuery:
      return with_profile(options, report_on_host<query>);
    case Command::kOnce:
      return with_profile(options, report_on_host<once>);
    case Command::kWait:
      return with_profile(options, report_on_host<wait>);
    case Command::kDoctor:
      return with_profile(options, doctor_command);
    case Command::kProbe:
      return with_profile(options, probe_command);
    case Command::kWatch:
      return with_profile(options, watch_command);
    case Command::kImport:
      return import_command(options);
    case Command::kEnv:
      return with_profile(options, env_command);
    case Command::kCapture:
      return capture_command(options);
    case Command::kRestore:
      return restore_command(options);
    case Command::kDaemon:
      break;
  }
  // Losing the reader of the log is no reason to stop repairing.
  std::signal(SIGPIPE, SIG_IGN);
  const Severity least = options.verbose ? Severity::kDebug
                         : options.quiet ? Severity::kError
                                         : Severity::kInfo;
  return run_daemon(options.profile_path, Log(Log::usual_destination(), least));
}

}  // namespace rdma_qos
