#include "rdma_qos/commands/common/command.hpp"

#include <cstdio>

#include <fmt/format.h>

#include "rdma_qos/output/report.hpp"

namespace rdma_qos {

ExitCode fail(ExitCode code, std::string_view message) {
  log_message(Severity::kError, message);
  return code;
}

void print_diagnostics(const LoadedProfile& loaded, const Options& options) {
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    if (!options.quiet || diagnostic.severity == Severity::kError) {
      fmt::print(stderr, "{}\n", to_string(diagnostic));
    }
  }
}

bool is_storage_scale_here(Kernel& kernel) {
  return kernel.exists("/usr/lpp/mmfs") || kernel.has_module("mmfs26");
}

ExitCode exit_code_of(Verdict verdict) {
  if (verdict == Verdict::kInSync) {
    return ExitCode::kOk;
  }
  return verdict == Verdict::kUnknown ? ExitCode::kUnknown : ExitCode::kWrong;
}

ExitCode print_report(const Result<Report>& report, const Options& options) {
  if (!report) {
    return fail(ExitCode::kUnknown, report.error().message);
  }
  const Verdict verdict = verdict_of(*report);
  if (options.json) {
    fmt::print("{}", json_with_meta(report_as_json(*report, options.dry_run), options));
  } else if (options.dry_run && !options.quiet) {
    fmt::print("{}", dry_run_text(*report, Pen::for_stdout(), options.verbose));
  } else if (!options.quiet || verdict != Verdict::kInSync) {
    fmt::print("{}",
               report_text(*report, Pen::for_stdout(), options.verbose || !options.nics.empty()));
    const std::string note = note_on_profile_in_force(options.profile_path, options.profile_digest);
    fmt::print("{}",
               note.empty() ? "" : Pen::for_stdout().draw(wrap(note, "", "  "), Ink::kWarning));
  }
  return options.dry_run ? ExitCode::kOk : exit_code_of(verdict);
}

}  // namespace rdma_qos
