#include "rdma_qos/cli/options.hpp"

#include <fmt/core.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <cstdio>

#include "rdma_qos/core/text.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint64_t kLongestWaitSeconds = std::uint64_t{24} * 60 * 60;

constexpr const char* kHelp = R"(Usage: rdma-qosd [MODE] [OPTION...]

Keeps the QoS settings of RoCE NICs as the profile says. With no mode, runs as the daemon.

Modes:
  --query [NIC...]   show desired beside actual, read from the hardware now
  --check [FILE]     validate a profile, and print it with its defaults
  --once             apply the profile once, then exit
  --dry-run          print what --once would change, and change nothing
  --wait SECONDS     wait until --query would exit 0

Options:
  --config FILE      the profile (default {})
  --json             print one JSON document
  --verbose          show every setting; in the daemon, log every visit
  --quiet            print only errors
  --help, --version

Exit status: 0 as wanted; 1 something differs, failed or is missing; 2 something could not be
read; 64 usage; 77 needs root; 78 bad or absent profile. See rdma-qosd(8) and rdma-qos.yaml(5).
)";

struct Flags {
  bool check = false;
  bool query = false;
  bool once = false;
  bool dry_run = false;
  bool help = false;
  bool version = false;
  std::optional<std::string> wait;
  std::optional<std::string> config;
  std::vector<std::string> operands;
};

ExitCode usage_error(const std::string& message) {
  fmt::print(stderr, "rdma-qosd: {}\nTry 'rdma-qosd --help'.\n", printable(message));
  return ExitCode::kUsage;
}

std::variant<Options, ExitCode> interpret(const Flags& flags, Options options) {
  const bool applies = flags.once || flags.dry_run;
  if (int{flags.check} + int{flags.query} + int{applies} + int{flags.wait.has_value()} > 1) {
    return usage_error("choose one of --check, --query, --once (or --dry-run) and --wait");
  }
  options.profile_path = flags.config.value_or(RDMA_QOS_DEFAULT_PROFILE);
  if (flags.check) {
    if (flags.operands.size() + (flags.config ? 1 : 0) > 1) {
      return usage_error("--check takes one profile");
    }
    options.command = Options::Command::kCheck;
    options.profile_path = flags.operands.empty() ? options.profile_path : flags.operands.front();
  } else if (flags.query) {
    options.command = Options::Command::kQuery;
    options.nics = split(join(flags.operands, ","), ", ");
  } else if (!flags.operands.empty()) {
    return usage_error(fmt::format("unexpected argument \"{}\"; only --check and --query take any",
                                   flags.operands.front()));
  } else if (flags.wait) {
    const std::optional<std::uint64_t> seconds = parse_unsigned(*flags.wait);
    if (!seconds || *seconds > kLongestWaitSeconds) {
      return usage_error(fmt::format("--wait takes whole seconds from 0 to {}, not \"{}\"",
                                     kLongestWaitSeconds, *flags.wait));
    }
    options.command = Options::Command::kWait;
    options.patience = std::chrono::seconds(*seconds);
  } else if (applies) {
    options.command = flags.dry_run ? Options::Command::kDryRun : Options::Command::kOnce;
  }
  return options;
}

}  // namespace

std::variant<Options, ExitCode> parse_command_line(int argc, const char* const* argv) {
  Flags flags;
  Options options;
  CLI::App app;
  app.set_help_flag();
  // Or else --dry-run=0 would start the daemon.
  app.option_defaults()->disable_flag_override();
  app.add_flag("--check", flags.check);
  app.add_flag("--query", flags.query);
  app.add_flag("--once", flags.once);
  app.add_flag("--dry-run", flags.dry_run);
  app.add_option_function<std::string>("--wait",
                                       [&](const std::string& text) { flags.wait = text; });
  app.add_option_function<std::string>("--config",
                                       [&](const std::string& text) { flags.config = text; });
  app.add_flag("--json", options.json);
  app.add_flag("--verbose", options.verbose);
  app.add_flag("--quiet", options.quiet);
  app.add_flag("-h,--help", flags.help);
  app.add_flag("--version", flags.version);
  // CLI11 would take an operand in brackets, as a glob can be, for a list.
  app.allow_extras();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return usage_error(error.what());
  }
  bool options_ended = false;
  for (const std::string& argument : app.remaining()) {
    if (options_ended || !argument.starts_with('-')) {
      flags.operands.push_back(argument);
    } else if (argument == "--") {
      options_ended = true;
    } else {
      return usage_error(fmt::format("unknown option \"{}\"", argument));
    }
  }

  if (flags.help) {
    fmt::print(kHelp, RDMA_QOS_DEFAULT_PROFILE);
    return ExitCode::kOk;
  }
  if (flags.version) {
    fmt::print("rdma-qosd {}\n", RDMA_QOS_VERSION);
    return ExitCode::kOk;
  }
  return interpret(flags, options);
}

}  // namespace rdma_qos
