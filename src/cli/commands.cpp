#include "rdma_qos/cli/commands.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "rdma_qos/cli/reporting.hpp"
#include "rdma_qos/core/text.hpp"
#include "rdma_qos/daemon/daemon.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/output/json.hpp"
#include "rdma_qos/output/text.hpp"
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
    fmt::print("{}", profile_as_yaml(*loaded.profile));
  }
  return loaded.profile ? ExitCode::kOk : ExitCode::kBadProfile;
}

Result<Report> query(Reconciler& reconciler, const Profile& profile, const Options& options) {
  PassOptions pass{.depth = Depth::kEverything};
  for (const std::string& nic : options.nics) {
    pass.only.push_back(selector_for(nic));
  }
  return run_pass(reconciler, profile, pass);
}

Result<Report> once(Reconciler& reconciler, const Profile& profile, const Options& options) {
  // What is changed by hand belongs in the audit trail too.
  const Log journal(Log::Destination::kJournal, Severity::kInfo);
  const auto log_changes = [&](const NicReport& nic) {
    for (const Change& change : nic.findings.changes) {
      journal.write(change_entry(nic, Trigger::kOnce, change));
    }
  };
  return run_pass(reconciler, profile,
                  {.write = !options.dry_run,
                   .depth = options.verbose ? Depth::kEverything : Depth::kManaged,
                   .on_visit = log_changes});
}

Result<Report> wait(Reconciler& reconciler, const Profile& profile, const Options& options) {
  const Time deadline = Clock::now() + options.patience;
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
  return print_report(report, options);
}

}  // namespace

ExitCode run_command(const Options& options) {
  using Command = Options::Command;
  if ((options.command == Command::kDaemon ||
       (options.command == Command::kOnce && !options.dry_run)) &&
      ::geteuid() != 0) {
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
    case Command::kCapture:
    case Command::kRestore:
      return ExitCode::kUsage;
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
