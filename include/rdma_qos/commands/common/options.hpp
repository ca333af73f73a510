#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/base/exit_code.hpp"

namespace rdma_qos {

struct Options {
  enum class Command {
    kDaemon,
    kCheck,
    kQuery,
    kOnce,
    kWait,
    kDoctor,
    kProbe,
    kWatch,
    kEnv,
    kImport,
    kCapture,
    kRestore,
  };

  Command command = Command::kDaemon;
  std::string profile_path;
  std::vector<std::string> nics;
  /// Whose variables --env prints.
  std::optional<std::string> group;
  /// What --import reads in place of the environment.
  std::optional<std::string> import_path;
  /// How many samples --watch shows, and how far apart.
  std::optional<std::uint64_t> count;
  std::optional<Duration> interval;
  bool dry_run = false;
  /// How long --wait waits.
  Duration wait{};
  /// How long --switch listens, or --probe may take.
  std::optional<Duration> timeout;
  bool with_switch = false;
  std::string address;
  std::optional<std::uint16_t> port;
  bool listen = false;
  bool json = false;
  bool verbose = false;
  bool quiet = false;
};

/// An exit code when all is done already: help, the version, or a usage error has been printed.
std::variant<Options, ExitCode> parse_command_line(int argc, const char* const* argv);

}  // namespace rdma_qos
