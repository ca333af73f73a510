#pragma once

#include "rdma_qos/base/exit_code.hpp"
#include "rdma_qos/commands/common/meta.hpp"
#include "rdma_qos/profile/load.hpp"
#include "rdma_qos/reconcile/engine.hpp"

namespace rdma_qos {

/// The command line.
struct Options {
  /// Its flag; empty for the daemon.
  std::string_view mode;
  std::string profile_path;
  /// Of the file's effective values, once it has been read; empty if it is bad.
  std::string profile_digest;
  std::vector<Selector> nics;
  /// A group, the file of --import, the address of --probe, or the process of --reload.
  std::optional<std::string> operand;
  /// How many samples --watch shows, and how far apart.
  std::optional<std::uint64_t> count;
  std::optional<std::chrono::seconds> interval;
  std::optional<std::chrono::seconds> wait;
  /// How long --switch listens, or --probe or --query may take.
  std::optional<std::chrono::seconds> timeout;
  std::optional<std::uint16_t> port;
  std::optional<std::string> peers;
  bool congest = false;
  bool dry_run = false;
  bool now = false;
  bool falls_back = false;
  bool with_switch = false;
  bool strict = false;
  bool listen = false;
  bool json = false;
  bool verbose = false;
  bool quiet = false;
};

// Each has a folder of its own.
ExitCode check_command(const Options& options);
ExitCode import_command(const Options& options);
ExitCode capture_command(const Options& options);
ExitCode restore_command(const Options& options);
ExitCode reload_command(const Options& options);
ExitCode online_command(const Options& options);
ExitCode health_command(const Options& options);
ExitCode list_command(const Options& options);
ExitCode fabric_command(const Options& options, const Profile& profile);
ExitCode query_command(const Options& options, const Profile& profile);
ExitCode once_command(const Options& options, const Profile& profile);
ExitCode doctor_command(const Options& options, const Profile& profile);
ExitCode probe_command(const Options& options, const Profile& profile);
ExitCode addresses_command(const Options& options, const Profile& profile);
ExitCode watch_command(const Options& options, const Profile& profile);
ExitCode env_command(const Options& options, const Profile& profile);

struct GroupOnHost {
  const Group& group;
  HostSnapshot host;
};
/// The group that the command line names, or else the first. Says why, if it fails.
Result<GroupOnHost, ExitCode> scan_for_group(const Options& options, const Profile& profile,
                                             Kernel& kernel);
/// What the profile expects in that group and the host lacks.
std::vector<std::string> absences_in(const Assignment& assignment, const std::string& group);

bool is_storage_scale_here(Kernel& kernel);

/// Says why on standard error.
ExitCode fail(ExitCode code, std::string_view message);

/// A JSON document as it is printed. An `indent` of -1 gives one line.
inline std::string json_with_meta(Json document, const Options& options, int indent = 2) {
  return json_with_meta(std::move(document), options.profile_path, options.profile_digest, indent);
}

/// On stderr; with --quiet, only the errors.
void print_diagnostics(const LoadedProfile& loaded, const Options& options);

ExitCode exit_code_of(Verdict verdict);

/// Prints the outcome of a pass in the form that the options ask for, and judges it.
ExitCode print_report(const Result<Report>& report, const Options& options);

}  // namespace rdma_qos
