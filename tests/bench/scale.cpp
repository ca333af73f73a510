#include <fmt/format.h>
#include "measuring.hpp"
#include "support/queue_pairs.hpp"

namespace lab {
namespace {

using Scale = LabTest;

// A pass of the running daemon, so that its start does not flatter the larger host.
double pass_ms_for_each_device(int port_count) {
  unit::systemctl("stop");
  unplug_all();
  const std::vector<Nic> ports = plug_fleet_ports(port_count, 7);
  write_profile(kNoPeriodicCheck + fleet_profile(port_count));
  start_and_settle();
  EXPECT_TRUE(exits(qosd("--query"), 0));
  const pid_t daemon = unit::main_pid();
  std::vector<double> samples(5);
  for (double& sample : samples) {
    const double before = usage_of(daemon).cpu_ms;
    checked(kill(daemon, SIGHUP), "reloading");
    EXPECT_TRUE(eventually([&] {
      const double so_far = usage_of(daemon).cpu_ms;
      pause_for(700ms);
      return usage_of(daemon).cpu_ms == so_far;
    }));
    sample = usage_of(daemon).cpu_ms - before;
  }
  return median(samples) / (port_count * 8);
}

TEST_F(Scale, Devices) {
  const double few = pass_ms_for_each_device(2);
  const double many = pass_ms_for_each_device(16);
  report(
      "a pass, for each device",
      fmt::format("{:.1f} ms among 128, {:.1f} ms among 16: {:.2f} times", many, few, many / few),
      "1.5 times", many <= 1.5 * few);

  const Nic vf = plugged_nics().back();
  vf.control("unplug");
  ASSERT_TRUE(goes_quiet(3s));
  const long before = total_reads() + total_writes();
  vf.control("plug mlx5_vf vendor=1 netdev=late0 rdma=late_rdma0");
  ASSERT_TRUE(vf.reaches("cm_tos=64"));
  ASSERT_TRUE(goes_quiet(3s));
  const long elsewhere = total_reads() + total_writes() - vf.reads() - vf.writes() - before;
  report("a new VF", fmt::format("{} firmware commands on others", elsewhere), "0", elsewhere == 0);
}

// Of the daemon, for each periodic check of a held port: firmware reads, and processor time.
std::pair<double, double> cost_of_a_held_check(const Nic& port, int queue_pairs) {
  const QueuePairs job(port.text("rdma"), queue_pairs);
  unit::start();
  EXPECT_TRUE(port.has("bounces=0"));
  const auto at_next_check = [&](long checks) {
    const long last = port.value("statistics_calls") + checks;
    pause_for(std::chrono::seconds(checks - 1));
    EXPECT_TRUE(eventually([&] { return port.value("statistics_calls") >= last; }));
    pause_for(300ms);
    return std::tuple(port.value("statistics_calls"), port.reads(),
                      usage_of(unit::main_pid()).cpu_ms);
  };
  const auto [first_check, first_reads, first_ms] = at_next_check(12);
  const auto [last_check, last_reads, last_ms] = at_next_check(20);
  unit::systemctl("stop");
  const auto checks = static_cast<double>(last_check - first_check);
  return {static_cast<double>(last_reads - first_reads) / checks, (last_ms - first_ms) / checks};
}

TEST_F(Scale, QueuePairs) {
  const Nic port = plug_fleet_ports(2).front();
  write_profile("check_interval: 1s\n" + fleet_profile(2));
  const auto [few_reads, few_ms] = cost_of_a_held_check(port, 1);
  const auto [many_reads, many_ms] = cost_of_a_held_check(port, 20'000);
  report("a check of a held port",
         fmt::format(
             "{:.0f} reads and {:.0f} ms with 20,000 queue pairs; {:.0f} and {:.0f} ms with one",
             many_reads, many_ms, few_reads, few_ms),
         "the same reads, 1.5 times the time",
         many_reads <= few_reads + 1 && many_ms <= 1.5 * few_ms);
}

// Beside the example's groups, with ports that other hosts of a fleet would have.
Usage start_with_groups(int groups) {
  std::string profile = kNoPeriodicCheck + fleet_profile(4);
  for (int group = 2; group < groups; ++group) {
    profile += fmt::format(
        "  group{0}: {{nics: [left{0}, right{0}], rdma: {{priority: 3}}, cnp: {{priority: 4}}}}\n",
        group);
  }
  write_profile(profile);
  const Process daemon("/usr/sbin/rdma-qosd");
  Usage usage;
  EXPECT_TRUE(eventually(
      [&] {
        pause_for(1s);
        return std::exchange(usage, usage_of(daemon.pid())).cpu_ms == usage.cpu_ms;
      },
      120s));
  return usage;
}

TEST_F(Scale, Profile) {
  plug_fleet_ports(4);
  start_with_groups(2);
  std::vector<Usage> runs;
  std::vector<std::string> figures;
  for (const int groups : {2, 20, 200, 2000}) {
    runs.push_back(start_with_groups(groups));
    figures.push_back(fmt::format("{} groups {:.0f} ms {} KiB", groups, runs.back().cpu_ms,
                                  runs.back().peak_kib));
  }
  // The last two steps are large enough to stand out from the noise. Linear growth gives 10.
  const double time = (runs[3].cpu_ms - runs[0].cpu_ms) / (runs[2].cpu_ms - runs[0].cpu_ms);
  const double memory = static_cast<double>(runs[3].peak_kib - runs[0].peak_kib) /
                        static_cast<double>(runs[2].peak_kib - runs[0].peak_kib);
  report("start with a larger profile",
         fmt::format("{}; the last tenfold adds {:.1f} times the time and {:.1f} times the memory",
                     fmt::join(figures, ", "), time, memory),
         "linear: 10, and at most 15", time <= 15 && memory <= 15);
}

}  // namespace

}  // namespace lab
