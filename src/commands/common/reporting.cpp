#include "rdma_qos/commands/common/reporting.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/audit.hpp"
#include "rdma_qos/output/json.hpp"
#include "rdma_qos/output/text.hpp"

namespace rdma_qos {

void say(std::string_view message) {
  fmt::print(stderr, "rdma-qosd: {}\n", printable(message));
}

void print_diagnostics(const LoadedProfile& loaded, const Options& options) {
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    if (!options.quiet || diagnostic.severity == Diagnostic::Severity::kError) {
      fmt::print(stderr, "{}\n", to_string(diagnostic));
    }
  }
}

std::vector<Selector> selectors_in(const Options& options) {
  std::vector<Selector> selectors;
  std::ranges::transform(options.nics, std::back_inserter(selectors), selector_for);
  return selectors;
}

std::function<void(const NicReport&)> journal_changes(Trigger trigger) {
  return
      [trigger, journal = Log(Log::Destination::kJournal, Severity::kInfo)](const NicReport& nic) {
        for (const Change& change : nic.settings.changes) {
          journal.write(change_entry(nic, trigger, change));
        }
      };
}

ExitCode exit_code_of(Verdict verdict) {
  if (verdict == Verdict::kInSync) {
    return ExitCode::kOk;
  }
  return verdict == Verdict::kUnknown ? ExitCode::kUnknown : ExitCode::kWrong;
}

ExitCode print_report(const Result<Report>& report, const Options& options) {
  if (!report) {
    say(report.error().message);
    return ExitCode::kUnknown;
  }
  const Verdict verdict = verdict_of(*report);
  if (options.json) {
    fmt::print("{}", report_as_json(*report, options.dry_run));
  } else if (options.dry_run && !options.quiet) {
    fmt::print("{}", dry_run_text(*report, Pen::for_stdout()));
  } else if (!options.quiet || verdict != Verdict::kInSync) {
    fmt::print("{}",
               report_text(*report, Pen::for_stdout(), options.verbose || !options.nics.empty()));
  }
  return options.dry_run ? ExitCode::kOk : exit_code_of(verdict);
}

}  // namespace rdma_qos
