#include "rdma_qos/cli/options.hpp"

#include <cmath>
#include <cstdio>
#include <limits>

#include <CLI/CLI.hpp>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

constexpr double kLongestWaitSeconds = 24 * 60 * 60;

constexpr const char* kHelp = R"(Usage: rdma-qosd [MODE] [OPTION...]

Keeps the QoS settings of RoCE NICs as the profile says. With no mode, runs as the daemon.

Modes:
  --query [NIC...]   show desired beside actual, read from the hardware now
  --health [NIC...]  say in one line whether a job should run here: OK, WARN, FAIL or UNKNOWN
    --strict           exit 1 on WARN too
  --list             show every RoCE port of this host, and a profile to start from
    --switch           also each port's neighbour, and what it announces over LLDP
  --fabric           print what the switches must do for this profile
  --check [FILE]     validate a profile, and print it with its defaults
  --once [NIC...]    apply the profile once, to all ports or those named
    --now              also what disruptive_changes holds back
  --dry-run [NIC...] print what --once or --restore would change, and change nothing
  --wait DURATION    wait until --query would exit 0, such as 30s or 5m
  --online           wait, at most a minute, for ports that are still coming up
  --reload PID       reload that daemon, and wait until it has applied the profile
  --doctor           check all else that lossless RoCE needs of this host
    --switch           also compare with what each switch port announces over LLDP
  --probe ADDRESS    test the path to a listening peer with real RDMA traffic
    --listen           be that peer, on this host's own ADDRESS
    --port NUMBER      the rdma_cm port, the same on all hosts
  --addresses [GROUP]  print this host's line for a peers file
  --probe --peers FILE [GROUP]
                     test every rail with a few of the hosts in FILE, which all run this
    --congest          also load each port until its queue fills; for drained nodes
  --watch [NIC...]   show throughput, pauses, CNPs and discards as they happen
    --count N          stop after N samples
    --interval DURATION  time between samples (default 1s)
  --env [GROUP]      print the variables that put applications in the lossless class
  --import [FILE]    print the profile equal to a Spiderpool rdma-qos.sh set-up
  --capture [NIC...] print the profile of what this host has now
  --restore [NIC...] put back what was there before the first change since boot
    --now              also what disruptive_changes holds back

Options:
  --config FILE      the profile (default {})
  --fall-back        let the daemon start on the last good profile if the file is bad
  --timeout DURATION how long --switch listens, or --probe or --query may take
  --json             print one JSON document
  --verbose          show every setting; in the daemon, log every visit
  --quiet            print only errors
  --help, --version

Exit status: 0 as wanted; 1 something differs, failed or is missing; 2 something could not be
read; 64 usage; 77 needs root; 78 bad or absent profile. See rdma-qosd(8) and rdma-qos.yaml(5).
)";

ExitCode usage_error(const std::string& message) {
  fmt::print(stderr, "rdma-qosd: {}\nTry 'rdma-qosd --help'.\n", printable(message));
  return ExitCode::kUsage;
}

/// What is wrong if an option is given without the mode that it belongs to.
std::string_view stray_option(const Options& options) {
  const std::string_view mode = options.mode;
  const bool writes = mode == "--once" || mode == "--restore";
  const std::vector<std::pair<bool, std::string_view>> strays{
      {options.with_switch && mode != "--doctor" && mode != "--list",
       "--switch goes with --doctor or --list"},
      {options.strict && mode != "--health", "--strict goes with --health"},
      {(options.listen || options.port || options.peers) && mode != "--probe",
       "--listen, --port and --peers go with --probe"},
      {options.listen && options.peers,
       "--listen does not go with --peers, where every host listens"},
      {options.congest && !options.peers, "--congest goes with --probe --peers"},
      {options.peers && options.port > 65533, "with --peers, --port is the first of three"},
      {(options.count || options.interval) && mode != "--watch",
       "--count and --interval go with --watch"},
      {options.dry_run && !writes, "--dry-run goes with --once or --restore"},
      {options.now && !writes, "--now goes with --once or --restore"},
      {options.falls_back && !mode.empty(), "--fall-back goes with no mode: it is for the daemon"},
      {options.timeout && mode != "--probe" && mode != "--query" && !options.with_switch,
       "--timeout goes with --query, --probe or --switch"}};
  const auto stray = std::ranges::find_if(strays, [](const auto& each) { return each.first; });
  return stray != strays.end() ? stray->second : "";
}

/// CLI11's own numbers would take 010 for octal.
template <typename T>
void add_number(CLI::App& app, const std::string& name, std::optional<T>& target,
                std::uint64_t least, std::uint64_t most) {
  app.add_option_function<std::string>(name, [=, &target](const std::string& text) {
    const std::optional<std::uint64_t> number = parse_unsigned(text);
    if (!number || *number < least || *number > most) {
      throw CLI::ValidationError(fmt::format("{} takes a whole number from {} to {}, not \"{}\"",
                                             name, least, most, text));
    }
    target = static_cast<T>(*number);
  });
}

void add_duration(CLI::App& app, const std::string& name,
                  std::optional<std::chrono::seconds>& target, unsigned least) {
  app.add_option_function<std::string>(name, [=, &target](const std::string& text) {
    const std::optional<std::uint64_t> whole = parse_unsigned(text);
    const double seconds = whole ? static_cast<double>(*whole)
                                 : parse_milliseconds(lower_case(trim(text))).value_or(-1) / 1000;
    if (seconds < least || seconds > kLongestWaitSeconds || seconds != std::floor(seconds)) {
      throw CLI::ValidationError(
          fmt::format("{} takes whole seconds from {}s to 24h, such as 30, 30s or 5m, not \"{}\"",
                      name, least, text));
    }
    target = std::chrono::seconds(std::llround(seconds));
  });
}

/// For a word that was meant as a mode.
std::string hint_for(const std::string& word) {
  const std::optional<std::string> flag =
      word == "status" || word == "show"
          ? "--query"
          : closest_match("--" + word, transformed(all_modes(), [](const ModeFlag& mode) {
                            return std::string(mode.name);
                          }));
  return flag ? fmt::format("did you mean {}?", *flag) : "this mode takes none";
}

std::variant<Options, ExitCode> interpret(std::vector<std::string_view> modes,
                                          const std::vector<std::string>& operands,
                                          const std::optional<std::string>& config,
                                          Options options) {
  if (options.wait) {
    modes.emplace_back("--wait");
  }
  if (modes.size() > 1) {
    return usage_error(fmt::format("choose one mode, not both {} and {}", modes[0], modes[1]));
  }
  options.mode = !modes.empty() ? modes.front() : options.dry_run ? "--once" : "";
  if (const std::string_view stray = stray_option(options); !stray.empty()) {
    return usage_error(std::string(stray));
  }
  const ModeFlag& mode = mode_of(options);
  options.operand = operands.empty() ? std::nullopt : std::optional(operands.front());
  options.profile_path = config.value_or(RDMA_QOS_DEFAULT_PROFILE);
  const std::size_t count =
      operands.size() + (mode.operands == Operands::kProfile && config ? 1 : 0);
  if (mode.operands == Operands::kNics) {
    options.nics = transformed(split(join(operands, ","), ", "), selector_for);
    // An unset variable in a script must not mean every port.
    if (count > 0 && options.nics.empty() && mode.writes) {
      return usage_error("a NIC's name is empty");
    }
  } else if (mode.operands == Operands::kNone && count > 0) {
    return usage_error(
        fmt::format("unexpected argument \"{}\"; {}", operands.front(),
                    options.mode.empty() ? hint_for(operands.front()) : "this mode takes none"));
  } else if (count > 1 || (mode.operands == Operands::kOne && count == 0 && !options.peers)) {
    return usage_error(fmt::format("{} takes {}", mode.name, mode.takes));
  } else if (mode.operands == Operands::kProfile) {
    options.profile_path = options.operand.value_or(options.profile_path);
  }
  return options;
}

}  // namespace

std::variant<Options, ExitCode> parse_command_line(int argc, const char* const* argv) {
  std::vector<std::string_view> modes;
  std::vector<std::string> operands;
  std::optional<std::string> config;
  Options options;
  CLI::App app;
  app.set_help_flag();
  // Or else --dry-run=0 would start the daemon.
  app.option_defaults()->disable_flag_override();
  for (const ModeFlag& mode : all_modes()) {
    if (!mode.name.empty() && mode.name != "--wait") {
      app.add_flag_callback(std::string(mode.name), [&] { modes.push_back(mode.name); });
    }
  }
  app.add_flag("--dry-run", options.dry_run);
  app.add_flag("--now", options.now);
  app.add_flag("--fall-back", options.falls_back);
  app.add_flag("--switch", options.with_switch);
  app.add_flag("--strict", options.strict);
  app.add_flag("--listen", options.listen);
  app.add_flag("--congest", options.congest);
  app.add_option_function<std::string>("--peers",
                                       [&](const std::string& text) { options.peers = text; });
  add_duration(app, "--wait", options.wait, 0);
  add_duration(app, "--timeout", options.timeout, 1);
  add_number(app, "--port", options.port, 1, 65535);
  add_number(app, "--count", options.count, 1, std::numeric_limits<std::uint32_t>::max());
  add_duration(app, "--interval", options.interval, 1);
  app.add_option_function<std::string>("--config", [&](const std::string& text) { config = text; });
  app.add_flag("--json", options.json);
  app.add_flag("--verbose", options.verbose);
  app.add_flag("--quiet", options.quiet);
  const CLI::Option* const help = app.add_flag("-h,--help");
  const CLI::Option* const version = app.add_flag("--version");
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
      operands.push_back(argument);
    } else if (argument == "--") {
      options_ended = true;
    } else {
      return usage_error(fmt::format("unknown option \"{}\"", argument));
    }
  }

  if (*help) {
    fmt::print(kHelp, RDMA_QOS_DEFAULT_PROFILE);
    return ExitCode::kOk;
  }
  if (*version) {
    fmt::print("rdma-qosd {}\n", RDMA_QOS_VERSION);
    return ExitCode::kOk;
  }
  return interpret(modes, operands, config, options);
}

}  // namespace rdma_qos
