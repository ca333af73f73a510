#include <fmt/format.h>
#include "measuring.hpp"

namespace lab {
namespace {

using Speed = LabTest;

constexpr int kPorts = 8;

double median_ms_of(const std::string& command) {
  std::vector<double> samples(11);
  for (double& sample : samples) {
    sample = ms_taken_by([&] { must(command); });
  }
  return median(samples);
}

struct FirstApply {
  std::vector<double> ms;
  long reads = 0;
  long writes = 0;
  long bounces = 0;

  void measure(const std::function<std::string(const std::vector<Nic>&)>& command_for) {
    unplug_all();
    remove_tree("/run/rdma-qosd");
    const std::vector<Nic> ports = plug_fleet_ports(kPorts);
    const std::string command = command_for(ports);
    ASSERT_TRUE(goes_quiet());
    for (const Nic& port : ports) {
      port.control("clear");
    }
    ms.push_back(ms_taken_by([&] { must(command); }));
    ASSERT_TRUE(are_configured(ports));
    for (const Nic& port : ports) {
      reads = std::max(reads, port.reads());
      writes = std::max(writes, port.writes());
      bounces = std::max(bounces, port.bounces());
    }
  }
};

std::string baseline_command(const std::string& mode, const std::vector<Nic>& ports) {
  std::string command = BASELINE " " + mode;
  for (std::size_t index = 0; index < ports.size(); ++index) {
    command += fmt::format(" {}:{}:{}", ports[index].text("netdev"), ports[index].text("rdma"),
                           index % 2 == 0 ? 5 : 2);
  }
  return command;
}

TEST_F(Speed, FirstApply) {
  write_profile(fleet_profile(kPorts));
  FirstApply blind;
  for (int round = 0; round < 5; ++round) {
    blind.measure([](const std::vector<Nic>& ports) { return baseline_command("blind", ports); });
  }
  FirstApply loop;
  FirstApply once;
  // A host's speed drifts more than the two differ, so each run is compared with its neighbour.
  std::vector<double> ratios(15);
  for (double& ratio : ratios) {
    loop.measure([](const std::vector<Nic>& ports) { return baseline_command("checked", ports); });
    once.measure([](const std::vector<Nic>&) { return "/usr/sbin/rdma-qosd --once"; });
    ratio = loop.ms.back() / once.ms.back();
  }
  report("first apply, a port",
         fmt::format("{} reads, {} writes, {} bounce; the shell loop {}, {} and {}", once.reads,
                     once.writes, once.bounces, loop.reads, loop.writes, loop.bounces),
         "160 reads, 1 bounce", once.reads <= 160 && once.bounces <= 1);
  const double ratio = median(ratios);
  report("--once on 8 unconfigured ports",
         fmt::format("{:.0f} ms, of which {:.0f} to start; the shell loop {:.0f} ms, {:.2f} times "
                     "that; without its reads {:.0f} ms, {:.1f} times",
                     median(once.ms), median_ms_of("/usr/sbin/rdma-qosd --version"),
                     median(loop.ms), ratio, median(blind.ms), median(blind.ms) / median(once.ms)),
         "2 times", ratio >= 2);

  ASSERT_TRUE(goes_quiet());
  const long reads = total_reads();
  const long writes = total_writes();
  const long tasks = tasks_started_by("/usr/sbin/rdma-qosd --once");
  const long reads_each = (total_reads() - reads) / kPorts;
  report(
      "pass over a correct port",
      fmt::format("{} writes, {} processes, {} reads", total_writes() - writes, tasks, reads_each),
      "0, 0, 40", total_writes() == writes && tasks == 0 && reads_each <= 40);
}

// The two take turns, so that a busy host slows both alike.
std::pair<double, double> medians_ms_of(const std::string& first, const std::string& second) {
  std::vector<double> firsts;
  std::vector<double> seconds;
  for (int round = 0; round < 41; ++round) {
    firsts.push_back(ms_taken_by([&] { must(first); }));
    seconds.push_back(ms_taken_by([&] { must(second); }));
  }
  return {median(firsts), median(seconds)};
}

std::set<std::string> libraries_of(const std::string& program) {
  std::set<std::string> names;
  for (const std::string& line : split(must("ldd " + program), '\n')) {
    names.insert(line.substr(0, line.find(' ')));
  }
  return names;
}

TEST_F(Speed, Start) {
  ASSERT_EQ(libraries_of("/usr/sbin/rdma-qosd"), libraries_of("/usr/sbin/empty_program"));
  const auto [version, empty] =
      medians_ms_of("/usr/sbin/rdma-qosd --version", "/usr/sbin/empty_program");
  report("--version",
         fmt::format("{:.0f} ms, {:.2f} times an empty program with the same libraries", version,
                     version / empty),
         "1.2 times", version <= 1.2 * empty);
}

// When the last of the ports had both its last write and its carrier.
double recovered_at_ms(const std::vector<Nic>& ports) {
  long last_ns = 0;
  for (const Nic& port : ports) {
    last_ns = std::max(last_ns, port.history().back().time_ns);
  }
  return static_cast<double>(last_ns) / 1e6;
}

TEST_F(Speed, DriverReload) {
  constexpr int kBounceMs = 2000;
  const std::vector<Nic> ports = plug_fleet_ports(kPorts);
  write_profile(kNoPeriodicCheck + fleet_profile(kPorts));
  const auto for_all = [&](const std::string& command) {
    std::ranges::for_each(ports, [&](const Nic& port) { port.control(command); });
  };
  for_all("reload lose");
  must("udevadm settle");
  for_all("unbind");
  must("udevadm settle");
  const double loading = ms_taken_by([&] {
    for_all("bind");
    must("udevadm settle");
  });
  // --once makes only the commands that are needed; the daemon also answers each link event.
  for_all("clear");
  must("/usr/sbin/rdma-qosd --once");
  const long commands = total_reads() + total_writes();
  start_and_settle();
  for_all(fmt::format("set command_ms=1 bounce_ms={}", kBounceMs));

  std::vector<double> samples(5);
  for (double& sample : samples) {
    for_all("unbind");
    for_all("forget");
    ASSERT_TRUE(goes_quiet());
    for_all("clear");
    const double start = now_ms();
    for_all("bind");
    // Polling would take the only processor from the daemon.
    pause_for(8s);
    ASSERT_TRUE(goes_quiet(3s));
    ASSERT_TRUE(are_configured(ports));
    for (const Nic& port : ports) {
      ASSERT_TRUE(port.has("bounces=1 carrier=1"));
    }
    sample = recovered_at_ms(ports) - start;
  }
  const double ratio = median(samples) / static_cast<double>(kBounceMs + commands);
  report("from loading the driver to 8 lossless links",
         fmt::format("{:.0f} ms, {:.2f} times one bounce and {} commands; with no daemon, the "
                     "driver and udev take {:.0f} ms",
                     median(samples), ratio, commands, loading),
         "1.3 times", ratio <= 1.3);
}

TEST_F(Speed, Health) {
  const std::vector<Nic> ports = plug_fleet_ports(kPorts);
  write_profile(fleet_profile(kPorts));
  unit::start();
  ASSERT_TRUE(eventually([] { return contains(qosd("--health").out, "no finding"); }));
  const auto [health, version] =
      medians_ms_of("/usr/sbin/rdma-qosd --health", "/usr/sbin/rdma-qosd --version");
  const double ratio = health / version;
  report("--health for 8 ports", fmt::format("{:.0f} ms, {:.2f} times --version", health, ratio),
         "1.2 times", ratio <= 1.2);

  unit::systemctl("stop");
  const double sampling = ms_taken_by([] { qosd("--health"); });
  ports[0].control("set command_ms=2000");
  const double stuck = ms_taken_by([] { qosd("--health"); });
  ports[0].control("set command_ms=0");
  report("--health with no daemon",
         fmt::format("{:.0f} ms; with a stuck port {:.0f} ms", sampling, stuck), "4000 ms",
         std::max(sampling, stuck) <= 4000);
}

TEST_F(Speed, Repair) {
  const std::vector<Nic> ports = plug_fleet_ports(kPorts);
  const Nic& port = ports.front();
  write_profile(kNoPeriodicCheck + fleet_profile(kPorts));
  start_and_settle();
  const auto commands_elsewhere = [&] {
    return total_reads() + total_writes() - port.reads() - port.writes();
  };

  std::vector<double> samples(11);
  std::vector<double> dcb_calls;
  long elsewhere = 0;
  for (double& sample : samples) {
    // Or else the daemon would take these losses for a fight, and back off.
    checked(kill(unit::main_pid(), SIGHUP), "reloading");
    ASSERT_TRUE(goes_quiet());
    const long before = commands_elsewhere();
    port.control("forget");
    const double start = now_ms();
    port.control("link_event");
    // Polling would take the only processor from the daemon.
    pause_for(1s);
    ASSERT_TRUE(goes_quiet());
    ASSERT_TRUE(port.has(kGpuValues));
    sample = static_cast<double>(port.value("last_write_ns")) / 1e6 - start;
    elsewhere += commands_elsewhere() - before;
    dcb_calls.push_back(median_ms_of("dcb pfc show dev gpu0"));
  }
  report("link event to last repairing write",
         fmt::format("{:.0f} ms, {:.1f} times one dcb call", median(samples),
                     median(samples) / median(dcb_calls)),
         "3 times", median(samples) <= 3 * median(dcb_calls));
  report("an event on one port", fmt::format("{} firmware commands on others", elsewhere), "0",
         elsewhere == 0);
}

}  // namespace

}  // namespace lab
