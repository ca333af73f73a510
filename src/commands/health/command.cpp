#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/commands/common/health.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/output/health.hpp"
#include "rdma_qos/output/terminal.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

HealthFinding cannot_tell(HealthCheck check, std::string reason) {
  return {check, HealthLevel::kUnknown, Fault::kUnknown, std::move(reason)};
}

Health sample_here(const Options& options, const HealthFinding& no_daemon) {
  std::optional<Profile> profile = profile_in_force(options.profile_path);
  profile = profile ? profile : load_profile(options.profile_path, dcqcn_tables()).profile;
  if (!profile) {
    return {{cannot_tell(HealthCheck::kProfile, "the profile is bad or absent"), no_daemon}};
  }
  LinuxKernel kernel;
  const Result<SampledHost> host = sample_host(kernel, *profile, {}, {no_daemon});
  return host ? host->health
              : Health{{cannot_tell(HealthCheck::kDaemon, host.error().message), no_daemon}};
}

/// A read of a stuck device cannot be interrupted, so a child makes them, and may be left behind.
Health sample_in_time(const Options& options, const HealthFinding& no_daemon) {
  constexpr int kMostMilliseconds = 3400;
  const Descriptor answer(::memfd_create("health", 0));
  std::array<int, 2> ends{-1, -1};
  const pid_t child = ::pipe(ends.data()) == 0 ? ::fork() : -1;
  const Descriptor childs_end(ends[0]);
  if (child == 0) {
    // A caller that reads our output through a pipe waits until every copy of it is closed.
    const Descriptor nowhere(::open("/dev/null", O_WRONLY));
    ::dup2(nowhere.get(), STDOUT_FILENO);
    ::dup2(nowhere.get(), STDERR_FILENO);
    write_all(answer.get(), json_text(health_as_json(sample_here(options, no_daemon))));
    ::_exit(0);
  }
  ::close(ends[1]);
  pollfd wait{childs_end.get(), POLLIN};
  if (child > 0 && ::poll(&wait, 1, kMostMilliseconds) <= 0) {
    ::kill(child, SIGKILL);
  }
  const Json document = Json::parse(
      read_file(fmt::format("/proc/self/fd/{}", answer.get())).value_or(""), nullptr, false);
  return document.is_discarded()
             ? Health{{cannot_tell(HealthCheck::kDaemon, "the ports did not answer in time"),
                       no_daemon}}
             : health_from_json(document);
}

/// Keeps the ports that the selectors stand for, and all that concerns the host.
Health narrowed(const Health& whole, const std::vector<Selector>& selectors) {
  const auto matches = [](const Selector& selector, const PortHealth& port) {
    return std::ranges::any_of(port.selectors, [&](const std::string& name) {
      return selector.kind == Selector::Kind::kGlob
                 ? ::fnmatch(selector.text.c_str(), name.c_str(), 0) == 0
                 : to_string(selector) == name;
    });
  };
  Health health = whole;
  std::erase_if(health.ports, [&](const PortHealth& port) {
    return std::ranges::none_of(selectors,
                                [&](const Selector& each) { return matches(each, port); });
  });
  std::erase_if(health.findings, [&](const HealthFinding& finding) {
    return !finding.nic.empty() && std::ranges::none_of(health.ports, [&](const PortHealth& port) {
      return contains(port.selectors, finding.nic);
    });
  });
  for (const Selector& selector : selectors) {
    if (std::ranges::none_of(health.ports,
                             [&](const PortHealth& port) { return matches(selector, port); })) {
      health.add(cannot_tell(HealthCheck::kProfile, "no managed port " + to_string(selector)));
    }
  }
  return health;
}

std::string health_in_detail(const Health& health) {
  std::string text;
  for (const HealthFinding& finding : health.findings) {
    text += wrap(fmt::format("{} {} [{}; fault: {}]", name_of(finding.level), describe(finding),
                             name_of(finding.check), name_of(finding.fault)),
                 "", "  ");
  }
  const Json document = health_as_json(health);
  for (const Json& port : document.at("ports")) {
    const auto lacking = port.at("not_available").get<std::vector<std::string>>();
    if (!lacking.empty()) {
      text += wrap(port.at("name").get<std::string>() + ": not available: " + join(lacking, ", "),
                   "", "  ");
    }
  }
  return text;
}

}  // namespace

ExitCode health_command(const Options& options) {
  const Result<Health, HealthFinding> daemons = daemons_health();
  const Health whole = daemons ? *daemons : sample_in_time(options, daemons.error());
  const Health health = options.nics.empty() ? whole : narrowed(whole, options.nics);
  const HealthLevel level = health.level();
  if (options.json) {
    const std::optional<Profile> file = load_profile(options.profile_path, dcqcn_tables()).profile;
    fmt::print("{}", json_with_meta(health_as_json(health), options.profile_path,
                                    file ? digest_of(*file) : ""));
  } else if (!options.quiet || level != HealthLevel::kOk) {
    fmt::print("{}{}", health_line(health), options.verbose ? health_in_detail(health) : "");
  }
  if (level == HealthLevel::kUnknown) {
    return ExitCode::kUnknown;
  }
  const bool passes = level == HealthLevel::kOk || (level == HealthLevel::kWarn && !options.strict);
  return passes ? ExitCode::kOk : ExitCode::kWrong;
}

}  // namespace rdma_qos
