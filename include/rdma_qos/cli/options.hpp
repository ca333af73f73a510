#pragma once

#include <span>

#include "rdma_qos/commands/common/command.hpp"

namespace rdma_qos {

/// An exit code when all is done already: help, the version, or a usage error has been printed.
std::variant<Options, ExitCode> parse_command_line(int argc, const char* const* argv);

ExitCode run_command(const Options& options);

/// What may follow a mode's flag.
enum class Operands { kNone, kNics, kProfile, kOne, kOneIfAny };

struct ModeFlag {
  std::string_view name;
  ExitCode (*run)(const Options& options);
  Operands operands = Operands::kNone;
  /// What it takes, for the message that refuses too many or too few.
  std::string_view takes;
  bool writes = false;
};

std::span<const ModeFlag> all_modes();
const ModeFlag& mode_of(const Options& options);

}  // namespace rdma_qos
