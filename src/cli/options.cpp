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
  --doctor           check all else that lossless RoCE needs of this host
    --switch           also compare with what each switch port announces over LLDP
  --probe ADDRESS    test the path to a listening peer with real RDMA traffic
    --listen           be that peer, on this host's own ADDRESS
    --port NUMBER      the rdma_cm port, the same on both sides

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

struct Flags {
  bool check = false;
  bool query = false;
  bool once = false;
  bool dry_run = false;
  bool doctor = false;
  bool probe = false;
  bool help = false;
  bool version = false;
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
  if (options.with_switch && !flags.doctor) {
    return "--switch goes with --doctor";
  }
  if ((options.listen || flags.port) && !flags.probe) {
    return "--listen and --port go with --probe";
  }
  return flags.timeout && !flags.probe && !options.with_switch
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

std::variant<Options, ExitCode> interpret(const Flags& flags, Options options) {
  const bool applies = flags.once || flags.dry_run;
  if (int{flags.check} + int{flags.query} + int{applies} + int{flags.wait.has_value()} +
          int{flags.doctor} + int{flags.probe} >
      1) {
    return usage_error(
        "choose one of --check, --query, --once (or --dry-run), --wait, --doctor and --probe");
  }
  if (const std::string_view stray = stray_option(flags, options); !stray.empty()) {
    return usage_error(std::string(stray));
  }
  if (flags.timeout) {
    options.timeout = std::chrono::seconds(*flags.timeout);
  }
  options.port = flags.port;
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
  } else if (flags.probe) {
    if (flags.operands.size() != 1) {
      return usage_error("--probe takes one address: the peer's, or with --listen this host's own");
    }
    options.command = Options::Command::kProbe;
    options.address = flags.operands.front();
  } else if (!flags.operands.empty()) {
    return usage_error(
        fmt::format("unexpected argument \"{}\"; this mode takes none", flags.operands.front()));
  } else if (flags.wait) {
    options.command = Options::Command::kWait;
    options.patience = std::chrono::seconds(*flags.wait);
  } else if (flags.doctor) {
    options.command = Options::Command::kDoctor;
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
  app.add_flag("--doctor", flags.doctor);
  app.add_flag("--switch", options.with_switch);
  app.add_flag("--probe", flags.probe);
  app.add_flag("--listen", options.listen);
  add_number(app, "--wait", flags.wait, 0, kLongestWaitSeconds);
  add_number(app, "--timeout", flags.timeout, 1, kLongestWaitSeconds);
  add_number(app, "--port", flags.port, 1, 65535);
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
