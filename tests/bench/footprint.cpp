#include <fmt/format.h>
#include <sys/times.h>
#include <unistd.h>
#include <algorithm>
#include "measuring.hpp"

namespace lab {
namespace {

using Footprint = LabTest;

// The heap's last page or two come and go.
constexpr long kNoiseKib = 16;

double cpu_ms_of_children_in(const std::function<void()>& work) {
  const auto so_far = [] {
    tms used{};
    times(&used);
    return 1000.0 * static_cast<double>(used.tms_cutime + used.tms_cstime) /
           static_cast<double>(sysconf(_SC_CLK_TCK));
  };
  const double before = so_far();
  work();
  return so_far() - before;
}

TEST_F(Footprint, Veths) {
  const std::vector<Nic> ports = plug_fleet_ports(8);
  write_profile(kNoPeriodicCheck + fleet_profile(8));
  Process daemon("/usr/sbin/rdma-qosd --verbose");
  ASSERT_TRUE(eventually([&] { return are_configured(ports); }));
  ASSERT_TRUE(goes_quiet(3s));
  const auto scans = [&] {
    const std::vector<std::string> lines = split(daemon.text_so_far(), '\n');
    return std::ranges::count_if(lines, [](const std::string& line) {
      return line.find("listed the devices") != std::string::npos;
    });
  };
  const long scans_before = scans();
  ASSERT_GT(scans_before, 0);
  const long commands_before = total_reads() + total_writes();
  const Usage before = usage_of(daemon.pid());

  const double ip_ms = cpu_ms_of_children_in([] { churn_veths(500); });
  must("udevadm settle --timeout 600");
  ASSERT_TRUE(goes_quiet(3s));
  const Usage after = usage_of(daemon.pid());
  const long commands = total_reads() + total_writes() - commands_before;
  const long rescans = scans() - scans_before;
  const long growth = after.own_kib - before.own_kib;
  report("500 veth pairs",
         fmt::format("{} firmware commands, {} rescans, {:+} KiB", commands, rescans, growth),
         "0 commands, 1 rescan, no growth", commands == 0 && rescans <= 1 && growth <= kNoiseKib);
  const double daemon_ms = after.cpu_ms - before.cpu_ms;
  report("their processor time",
         fmt::format("{:.0f} ms, {:.1f}% of the {:.0f} ms of ip", daemon_ms,
                     100 * daemon_ms / ip_ms, ip_ms),
         "under 5%", daemon_ms < 0.05 * ip_ms);
}

TEST_F(Footprint, Samples) {
  const std::vector<Nic> ports = plug_fleet_ports(8);
  std::ranges::for_each(ports, [](const Nic& port) { give_address(port.text("netdev")); });
  write_profile("check_interval: 1s\n" + fleet_profile(8));
  unit::start();
  ASSERT_TRUE(eventually([&] { return are_configured(ports); }));
  const pid_t daemon = unit::main_pid();
  // The window is full after a minute, and the heap has settled after two.
  pause_for(120s);
  const Usage warm = usage_of(daemon);
  const long samples = ports[0].value("statistics_calls");
  const long reads = ports[0].reads();
  pause_for(60s);
  const Usage later = usage_of(daemon);
  const auto checks = static_cast<double>(ports[0].value("statistics_calls") - samples);
  const double reads_each = static_cast<double>(ports[0].reads() - reads) / checks;
  const long growth = later.own_kib - warm.own_kib;
  report(
      "a periodic check of a port with 7,000 counters",
      fmt::format("{:.0f} statistics calls in 60 checks; {:.0f} other reads each; {:.1f} ms of CPU",
                  checks, reads_each - 1, (later.cpu_ms - warm.cpu_ms) / checks / 8),
      "1 call a check, 40 other reads", checks <= 61 && reads_each - 1 <= 40);
  report("memory while 8 such ports are sampled",
         fmt::format("{:.1f} MiB resident; {:+} KiB over 60 checks",
                     static_cast<double>(later.resident_kib) / 1024, growth),
         "12 MiB, flat", later.resident_kib <= 12L * 1024 && growth <= kNoiseKib);
}

TEST_F(Footprint, Idle) {
  const std::vector<Nic> ports = plug_fleet_ports(8);
  write_profile(kNoPeriodicCheck + fleet_profile(8));
  unit::start();
  // The daemon looks at each link once more, 2 s after a write that may have dropped it.
  ASSERT_TRUE(goes_quiet(3s));
  const pid_t daemon = unit::main_pid();
  const long sleeps = usage_of(daemon).sleeps;
  pause_for(20s);
  const long wakes = usage_of(daemon).sleeps - sleeps;
  report("idle for 20 s between checks", fmt::format("{} wake-ups", wakes), "0", wakes == 0);

  const auto after_events = [&](std::size_t count) {
    for (std::size_t event = 0; event < count; ++event) {
      ports[event % ports.size()].control("link_event");
    }
    EXPECT_TRUE(goes_quiet());
    return usage_of(daemon);
  };
  const Usage warm = after_events(1000);
  const Usage later = after_events(10'000);
  const long growth = later.own_kib - warm.own_kib;
  report("memory",
         fmt::format("{:.1f} MiB resident, {} KiB of it private; {:+} KiB over 10,000 events",
                     static_cast<double>(later.resident_kib) / 1024, later.own_kib, growth),
         "12 MiB, flat", later.resident_kib <= 12L * 1024 && growth <= kNoiseKib);
}

}  // namespace

}  // namespace lab
