#include <unistd.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/cli/options.hpp"
#include "rdma_qos/daemon/run.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

/// What a mode does when the file is bad, and the daemon runs on the last good profile.
enum class IfBad { kRefuse, kShowAndRefuse, kGoOn };

template <ExitCode (*Command)(const Options&, const Profile&), IfBad Fallback = IfBad::kRefuse>
ExitCode with_profile(const Options& given) {
  const LoadedProfile loaded = load_profile(given.profile_path, dcqcn_tables());
  print_diagnostics(loaded, given);
  if (loaded.profile) {
    Options options = given;
    options.profile_digest = digest_of(*loaded.profile);
    return Command(options, *loaded.profile);
  }
  const auto in_force =
      Fallback != IfBad::kRefuse ? profile_in_force(given.profile_path) : std::nullopt;
  const ExitCode code = in_force ? Command(given, *in_force) : ExitCode::kBadProfile;
  return Fallback == IfBad::kGoOn ? code : ExitCode::kBadProfile;
}

/// `eval "$(...)"` loses the exit status, so the text itself has to fail.
ExitCode env_for_eval(const Options& options) {
  const ExitCode code = with_profile<env_command, IfBad::kGoOn>(options);
  fmt::print("{}", code == ExitCode::kOk || options.json ? "" : "false\n");
  return code;
}

/// The ports of a host that has no file yet are examined too.
ExitCode doctor_with_any_profile(const Options& options) {
  const ExitCode code = with_profile<doctor_command>(options);
  if (code == ExitCode::kBadProfile && !path_exists(options.profile_path)) {
    doctor_command(options, profile_in_force(options.profile_path).value_or(Profile{}));
  }
  return code;
}

ExitCode daemon_command(const Options& options) {
  start_daemon_log(options.verbose ? Severity::kDebug
                   : options.quiet ? Severity::kError
                                   : Severity::kInfo);
  return run_daemon(options.profile_path, options.falls_back);
}

constexpr std::array kModes{
    ModeFlag{.name = "", .run = daemon_command, .writes = true},
    ModeFlag{"--check", check_command, Operands::kProfile, "one profile"},
    ModeFlag{"--query", with_profile<query_command, IfBad::kShowAndRefuse>, Operands::kNics},
    ModeFlag{"--once", with_profile<once_command>, Operands::kNics, {}, true},
    ModeFlag{"--wait", with_profile<query_command>},
    ModeFlag{"--online", online_command},
    ModeFlag{"--reload", reload_command, Operands::kOne, "the daemon's process id", true},
    ModeFlag{"--health", health_command, Operands::kNics},
    ModeFlag{"--list", list_command},
    ModeFlag{"--fabric", with_profile<fabric_command>},
    ModeFlag{"--doctor", doctor_with_any_profile},
    ModeFlag{
        "--probe", with_profile<probe_command>, Operands::kOne,
        "one address: the peer's, or with --listen this host's own; or with --peers one group"},
    ModeFlag{"--addresses", with_profile<addresses_command>, Operands::kOneIfAny, "one group"},
    ModeFlag{"--watch", with_profile<watch_command, IfBad::kShowAndRefuse>, Operands::kNics},
    ModeFlag{"--env", env_for_eval, Operands::kOneIfAny, "one group"},
    ModeFlag{"--import", import_command, Operands::kOneIfAny, "one file"},
    ModeFlag{"--capture", capture_command, Operands::kNics},
    ModeFlag{
        .name = "--restore", .run = restore_command, .operands = Operands::kNics, .writes = true}};

}  // namespace

std::span<const ModeFlag> all_modes() {
  return kModes;
}

const ModeFlag& mode_of(const Options& options) {
  return *std::ranges::find(kModes, options.mode, &ModeFlag::name);
}

ExitCode run_command(const Options& options) {
  start_command_log(options.quiet ? Severity::kError : Severity::kInfo);
  if (mode_of(options).writes && !options.dry_run && ::geteuid() != 0) {
    return fail(ExitCode::kNeedsRoot,
                "changing settings needs root; --query, --check and --dry-run do not");
  }
  return mode_of(options).run(options);
}

}  // namespace rdma_qos
