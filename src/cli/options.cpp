#include <array>
#include <cstdio>
#include <limits>

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/options.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint64_t kLongestWaitSeconds = std::uint64_t{24} * 60 * 60;

constexpr const char* kHelp = R"(Usage: rdma-qosd [MODE] [OPTION...]

Keeps the QoS settings of RoCE NICs as the profile says. With no mode, runs as the daemon.

Modes:
  --query [NIC...]   show desired beside actual, read from the hardware now
  --check [FILE]     validate a profile, and print it with its defaults
  --once             apply the profile once, then exit
  --dry-run          print what --once or --restore would change, and change nothing
  --wait SECONDS     wait until --query would exit 0
  --doctor           check all else that lossless RoCE needs of this host
    --switch           also compare with what each switch port announces over LLDP
  --probe ADDRESS    test the path to a listening peer with real RDMA traffic
    --listen           be that peer, on this host's own ADDRESS
    --port NUMBER      the rdma_cm port, the same on both sides
  --watch [NIC...]   show throughput, pauses, CNPs and discards as they happen
    --count N          stop after N samples
    --interval SECONDS time between samples (default 1)
  --env [GROUP]      print the variables that put applications in the lossless class
  --import [FILE]    print the profile equal to a Spiderpool rdma-qos.sh set-up
  --capture [NIC...] print the profile of what this host has now
  --restore [NIC...] put back what was there before the first change since boot

Options:
  --config FILE      the profile (default {})
  --timeout SECONDS  how long --switch listens, or --probe may take
  --json             print one JSON document
  --verbose          show every setting; in the daemon, log every visit
  --quiet            print only errors
  --help, --version

Exit status: 0 as wanted; 1 something differs, failed or is missing; 2 something could not be
read; 64 usage; 77 needs root; 78 bad or absent profile. See rdma-qosd(8) and rdma-qos.yaml(5).
)";

using Command = Options::Command;

/// What may follow a mode.
enum class Operands { kNone, kNics, kProfile, kAddress, kGroup, kImportFile };

struct ModeFlag {
  const char* name;
  Command command;
  Operands operands;
};

constexpr ModeFlag kNoMode{"", Command::kDaemon, Operands::kNone};
constexpr ModeFlag kOnceMode{"--once", Command::kOnce, Operands::kNone};
constexpr ModeFlag kWaitMode{"--wait", Command::kWait, Operands::kNone};
constexpr std::array kModesWithoutValue{
    ModeFlag{"--check", Command::kCheck, Operands::kProfile},
    ModeFlag{"--query", Command::kQuery, Operands::kNics},
    kOnceMode,
    ModeFlag{"--doctor", Command::kDoctor, Operands::kNone},
    ModeFlag{"--probe", Command::kProbe, Operands::kAddress},
    ModeFlag{"--watch", Command::kWatch, Operands::kNics},
    ModeFlag{"--env", Command::kEnv, Operands::kGroup},
    ModeFlag{"--import", Command::kImport, Operands::kImportFile},
    ModeFlag{"--capture", Command::kCapture, Operands::kNics},
    ModeFlag{"--restore", Command::kRestore, Operands::kNics}};

struct Flags {
  std::vector<ModeFlag> modes;
  bool help = false;
  bool version = false;
  std::optional<std::uint64_t> interval;
  std::optional<std::uint64_t> wait;
  std::optional<std::uint64_t> timeout;
  std::optional<std::uint64_t> port;
  std::optional<std::string> config;
  std::vector<std::string> operands;
};

ExitCode usage_error(const std::string& message) {
  fmt::print(stderr, "rdma-qosd: {}\nTry 'rdma-qosd --help'.\n", printable(message));
  return ExitCode::kUsage;
}

/// What is wrong if an option is given without the mode that it belongs to.
std::string_view stray_option(const Flags& flags, const Options& options) {
  const Command command = options.command;
  if (options.with_switch && command != Command::kDoctor) {
    return "--switch goes with --doctor";
  }
  if ((options.listen || flags.port) && command != Command::kProbe) {
    return "--listen and --port go with --probe";
  }
  if ((options.count || flags.interval) && command != Command::kWatch) {
    return "--count and --interval go with --watch";
  }
  if (options.dry_run && command != Command::kOnce && command != Command::kRestore) {
    return "--dry-run goes with --once or --restore";
  }
  return flags.timeout && command != Command::kProbe && !options.with_switch
             ? "--timeout goes with --probe or --doctor --switch"
             : "";
}

/// CLI11's own numbers would take 010 for octal.
void add_number(CLI::App& app, const std::string& name, std::optional<std::uint64_t>& number,
                std::uint64_t least, std::uint64_t most) {
  app.add_option_function<std::string>(name, [=, &number](const std::string& text) {
    number = parse_unsigned(text);
    if (!number || *number < least || *number > most) {
      throw CLI::ValidationError(fmt::format("{} takes a whole number from {} to {}, not \"{}\"",
                                             name, least, most, text));
    }
  });
}

/// Returns what is wrong with the operands, if anything.
std::string take_operands(const ModeFlag& mode, const Flags& flags, Options& options) {
  const std::vector<std::string>& operands = flags.operands;
  const std::optional<std::string> first =
      operands.empty() ? std::nullopt : std::optional(operands.front());
  switch (mode.operands) {
    case Operands::kNone:
      return first ? fmt::format("unexpected argument \"{}\"; this mode takes none", *first) : "";
    case Operands::kNics:
      options.nics = split(join(operands, ","), ", ");
      return "";
    case Operands::kProfile:
      options.profile_path = first.value_or(options.profile_path);
      return operands.size() + (flags.config ? 1 : 0) > 1 ? "--check takes one profile" : "";
    case Operands::kAddress:
      options.address = first.value_or("");
      return operands.size() != 1
                 ? "--probe takes one address: the peer's, or with --listen this host's own"
                 : "";
    case Operands::kGroup:
      options.group = first;
      return operands.size() > 1 ? "--env takes one group" : "";
    case Operands::kImportFile:
      options.import_path = first;
      return operands.size() > 1 ? "--import takes one file" : "";
  }
  return "";
}

std::variant<Options, ExitCode> interpret(Flags flags, Options options) {
  if (flags.wait) {
    flags.modes.push_back(kWaitMode);
    options.wait = std::chrono::seconds(*flags.wait);
  }
  if (flags.modes.size() > 1) {
    return usage_error(fmt::format("choose one mode, not both {} and {}", flags.modes[0].name,
                                   flags.modes[1].name));
  }
  const ModeFlag usual = options.dry_run ? kOnceMode : kNoMode;
  const ModeFlag mode = flags.modes.empty() ? usual : flags.modes.front();
  options.command = mode.command;
  if (const std::string_view stray = stray_option(flags, options); !stray.empty()) {
    return usage_error(std::string(stray));
  }
  if (flags.timeout) {
    options.timeout = std::chrono::seconds(*flags.timeout);
  }
  if (flags.interval) {
    options.interval = std::chrono::seconds(*flags.interval);
  }
  options.port = flags.port;
  options.profile_path = flags.config.value_or(RDMA_QOS_DEFAULT_PROFILE);
  if (const std::string problem = take_operands(mode, flags, options); !problem.empty()) {
    return usage_error(problem);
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
  for (const ModeFlag& mode : kModesWithoutValue) {
    app.add_flag_callback(mode.name, [&flags, mode] { flags.modes.push_back(mode); });
  }
  app.add_flag("--dry-run", options.dry_run);
  app.add_flag("--switch", options.with_switch);
  app.add_flag("--listen", options.listen);
  add_number(app, "--wait", flags.wait, 0, kLongestWaitSeconds);
  add_number(app, "--timeout", flags.timeout, 1, kLongestWaitSeconds);
  add_number(app, "--port", flags.port, 1, 65535);
  add_number(app, "--count", options.count, 1, std::numeric_limits<std::uint32_t>::max());
  add_number(app, "--interval", flags.interval, 1, kLongestWaitSeconds);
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
