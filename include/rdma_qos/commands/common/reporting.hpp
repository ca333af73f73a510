#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/commands/common/options.hpp"
#include "rdma_qos/model/report.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

/// One line on stderr, under the program's name.
void say(std::string_view message);

/// On stderr; with --quiet, only the errors.
void print_diagnostics(const LoadedProfile& loaded, const Options& options);

/// The NICs that the command line names.
std::vector<Selector> selectors_in(const Options& options);

/// What is changed by hand belongs in the audit trail too.
std::function<void(const NicReport&)> journal_changes(Trigger trigger);

ExitCode exit_code_of(Verdict verdict);

/// Prints the outcome of a pass in the form that the options ask for, and judges it.
ExitCode print_report(const Result<Report>& report, const Options& options);

}  // namespace rdma_qos
