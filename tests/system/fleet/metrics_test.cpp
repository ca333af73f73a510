// metrics_file, from the firmware's counters to what node exporter serves.
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "support/example_host.hpp"

namespace lab {
namespace {

const std::string kOwnMetrics = "/var/lib/rdma-qosd/rdma-qos.prom";
const std::string kExporterMetrics = "/var/lib/prometheus/node-exporter/rdma-qos.prom";
const std::string kEth1 = R"({interface="eth1",group="gpu")";

std::string metrics_profile(const std::string& path, const std::string& interval,
                            const std::string& nics = "eth1") {
  return "metrics_file: " + path + "\ncheck_interval: " + interval + "\ngroups:\n  gpu: {nics: [" +
         nics + "], rdma: {priority: 5}, cnp: {priority: 6}}\n";
}

testing::AssertionResult has_sample(const std::string& line,
                                    const std::string& path = kOwnMetrics) {
  return contains(exists(path) ? read_file(path) : "", "\nrdma_qos_" + line + "\n");
}

testing::AssertionResult gets_sample(const std::string& line,
                                     const std::string& path = kOwnMetrics) {
  return eventually([&] { return has_sample(line, path); });
}

std::pair<long, long> time_of_metrics() {
  struct stat status{};
  checked(stat(kOwnMetrics.c_str(), &status), "stat");
  return {status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

class MetricsFile : public LabTest {
 protected:
  void TearDown() override {
    LabTest::TearDown();
    unit::systemctl("stop");
    if (std::exchange(is_mounted_, false)) {
      must("umount /var/lib/rdma-qosd");
    }
    for (const std::string& path : {kOwnMetrics, kExporterMetrics, std::string("/srv/metrics")}) {
      remove_tree(path);
    }
  }

  void mount_small_disk(const std::string& options) {
    must("mount -t tmpfs -o mode=755," + options + " small /var/lib/rdma-qosd");
    is_mounted_ = true;
  }

  std::vector<JournalEntry> errors() const { return journal_.entries({{"PRIORITY", "3"}}); }

  /// Two repairs that only the periodic check can find, so that writes have failed in between.
  void expect_repairs_and_one_error(const Nic& port, const std::string& cause) const {
    for (size_t repairs = 1; repairs <= 2; ++repairs) {
      port.control("set cnp_dscp=1");
      EXPECT_TRUE(eventually([&] {
        return journal_.entries({{"OLD_VALUE", "1"}, {"SETTING", "cnp_dscp"}}).size() == repairs;
      }));
      EXPECT_TRUE(port.has(kGpuValues));
    }
    ASSERT_EQ(errors().size(), 1U) << journal_.text();
    EXPECT_TRUE(contains(errors()[0].at("MESSAGE"), cause));
  }

 private:
  bool is_mounted_ = false;
};

TEST_F(MetricsFile, NodeExporterServesItAsItsOwnUser) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  plug_wrong_port("e\"t\\h2", "mlx5_1");
  port.control(
      "set rx_prio_bytes.5=7000 tx_prio_pause.5=30 rx_prio_pause_duration.5=1500000 "
      "rx_prio_discards.5=4 np_cnp_sent=11 np_ecn_marked_roce_packets=12 out_of_sequence=13");
  write_profile("metrics_file: " + kExporterMetrics + R"(
groups:
  gpu: {nics: [eth1], rdma: {priority: 5}, cnp: {priority: 6}}
  "a\"} 1\nup{b=\"\\\e[2J": {nics: [mlx5_1], rdma: {priority: 3}}
)");
  unit::start();
  const Process exporter(
      "setpriv --reuid=prometheus --regid=prometheus --clear-groups prometheus-node-exporter "
      "--web.listen-address=127.0.0.1:9100 --collector.disable-defaults --collector.textfile");
  Outcome scrape;
  ASSERT_TRUE(eventually(
      [&] {
        scrape = run("busybox wget -q -O - http://127.0.0.1:9100/metrics");
        return scrape.status == 0;
      },
      90s))
      << exporter.text_so_far();
  for (
      const char* line :
      {"node_textfile_scrape_error 0", "rdma_qos_in_sync 1", "rdma_qos_profile_reload_success 1",
       R"(rdma_qos_setting_in_sync{group="gpu",interface="eth1",setting="pfc"} 1)",
       R"(rdma_qos_priority_bytes_total{direction="rx",group="gpu",interface="eth1",priority="5"} 7000)",
       R"(rdma_qos_priority_pause_frames_total{direction="tx",group="gpu",interface="eth1",priority="5"} 30)",
       R"(rdma_qos_priority_paused_seconds_total{direction="rx",group="gpu",interface="eth1",priority="5"} 1.5)",
       R"(rdma_qos_priority_discards_total{group="gpu",interface="eth1",priority="5"} 4)",
       R"(rdma_qos_cnps_total{direction="tx",interface="eth1",port="1",rdma_device="mlx5_0"} 11)",
       R"(rdma_qos_ecn_marked_packets_total{interface="eth1",port="1",rdma_device="mlx5_0"} 12)",
       R"(rdma_qos_out_of_sequence_total{interface="eth1",port="1",rdma_device="mlx5_0"} 13)",
       R"(rdma_qos_port_in_sync{group="a\"} 1\\x0aup{b=\"\\\\x1b[2J",interface="e\"t\\h2"} 1)"}) {
    EXPECT_TRUE(contains(scrape.out, std::string("\n") + line + "\n")) << line;
  }
}

TEST_F(MetricsFile, AnEventReadsNoCounterAndTouchesNoOtherPort) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  const Nic other = plug_wrong_port("eth2", "mlx5_1");
  const Nic spare = plug_wrong_port("eth9", "mlx5_2");
  write_profile(metrics_profile(kOwnMetrics, "1h", "eth1, eth2"));
  start_and_settle();
  EXPECT_EQ(spare.reads(), 0);
  EXPECT_TRUE(has_sample("repairs_total" + kEth1 + "} 0"));

  const auto written = time_of_metrics();
  const long reads = port.reads();
  other.control("clear");
  port.control("refuse_reads register=PPCNT");
  port.control("link_event");
  must("dcb pfc set dev eth1 prio-pfc 5:on");
  ASSERT_TRUE(goes_quiet());
  EXPECT_GT(port.reads(), reads);
  EXPECT_EQ(time_of_metrics(), written) << "nothing has changed";

  must("dcb pfc set dev eth1 prio-pfc all:off");
  EXPECT_TRUE(gets_sample("repairs_total" + kEth1 + "} 1"));
  EXPECT_TRUE(has_sample("port_discards_total" + kEth1 + "} 0")) << "the last reading is kept";
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(port.value("faults"), 0);
  EXPECT_EQ(other.reads(), 0);

  const auto wake_ups = [] {
    const std::string status = read_file("/proc/" + std::to_string(unit::main_pid()) + "/status");
    return status.substr(status.find("voluntary_ctxt_switches"));
  };
  const std::string before = wake_ups();
  pause_for(2s);
  EXPECT_EQ(wake_ups(), before);
}

TEST_F(MetricsFile, FollowsReloadsAndReadsCountersOnlyWhileWanted) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(metrics_profile(kOwnMetrics, "1s"));
  unit::start();
  port.control("set rx_prio_discards.0=9");
  EXPECT_TRUE(gets_sample("port_discards_total" + kEth1 + "} 9"));
  const auto profile_line = [] {
    const std::string text = read_file(kOwnMetrics);
    const size_t start = text.find("profile_info{");
    return text.substr(start, text.find('\n', start) - start);
  };
  const std::string first = profile_line();

  write_profile("groups: 7\n");
  unit::systemctl("reload");
  EXPECT_TRUE(gets_sample("profile_reload_success 0"));
  EXPECT_EQ(profile_line(), first);
  write_profile("# The same, with a comment.\n" + metrics_profile(kOwnMetrics, "1s"));
  unit::systemctl("reload");
  EXPECT_TRUE(gets_sample("profile_reload_success 1"));
  EXPECT_EQ(profile_line(), first);
  write_profile(metrics_profile(kOwnMetrics, "1s", "eth1, eth7"));
  unit::systemctl("reload");
  EXPECT_TRUE(gets_sample(R"(port_status{interface="eth7",group="gpu",status="missing"} 1)"));
  EXPECT_TRUE(has_sample("in_sync 0"));
  EXPECT_NE(profile_line(), first);

  write_profile("check_interval: 1s\ngroups: {gpu: {nics: [eth1], rdma: {priority: 5}}}\n");
  unit::systemctl("reload");
  EXPECT_TRUE(eventually([] { return !exists(kOwnMetrics); }));
}

TEST_F(MetricsFile, TellsFailedFromUnreadAndAddsNoSeriesForVfs) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(metrics_profile(kOwnMetrics, "1s"));
  unit::start();
  ASSERT_TRUE(gets_sample("in_sync 1"));
  // The checks of traffic add their series some seconds after the port's bounce.
  ASSERT_TRUE(eventually(
      [] { return has_sample("health_check" + kEth1 + R"(,check="discards"} 0)"); }, 60s));
  const auto lines = std::ranges::count(read_file(kOwnMetrics), '\n');
  for (const std::string number : {"1", "2", "3"}) {
    plug_vf(port, std::string("netdev=vf").append(number).append(" rdma=mlx5_").append(number));
  }
  EXPECT_TRUE(gets_sample("vfs_in_sync" + kEth1 + "} 3"));
  // The check of loss is back once the VFs' counters have been read.
  EXPECT_TRUE(
      eventually([&] { return std::ranges::count(read_file(kOwnMetrics), '\n') == lines; }));

  port.control("refuse_reads register=CONG_PARAMS");
  EXPECT_TRUE(gets_sample("port_status" + kEth1 + R"(,status="unreadable"} 1)"));
  for (const char* unknown :
       {R"(setting="cnp_dscp")", "\nrdma_qos_port_in_sync", "\nrdma_qos_in_sync"}) {
    EXPECT_FALSE(contains(read_file(kOwnMetrics), unknown)) << unknown;
  }
  port.control("heal");
  port.control("refuse register=CONG_PARAMS");
  port.control("set cnp_dscp=1");
  EXPECT_TRUE(gets_sample("setting_in_sync" + kEth1 + R"(,setting="cnp_dscp"} 0)"));
  EXPECT_TRUE(contains(read_file(kOwnMetrics), "write_failures_total" + kEth1));
  EXPECT_FALSE(has_sample("write_failures_total" + kEth1 + "} 0"));
}

TEST_F(MetricsFile, AFullDiskIsLoggedOnceAndKeepsTheLastFileWhole) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  mount_small_disk("size=64k");
  write_profile(metrics_profile(kOwnMetrics, "1s"));
  unit::start();
  remove_tree(kLastGoodProfile);
  // Shrinking the disk to the one file leaves no gap in which a write could free its room.
  ASSERT_TRUE(eventually([] {
    const size_t size = read_file(kOwnMetrics).size();
    return run("mount -o remount,size=" + std::to_string(size) + " /var/lib/rdma-qosd").status == 0;
  }));
  expect_repairs_and_one_error(port, "No space left on device");
  EXPECT_TRUE(has_sample("write_failures_total" + kEth1 + "} 0")) << "the last family";
  EXPECT_TRUE(has_sample("repairs_total" + kEth1 + "} 0"));

  must("mount -o remount,size=64k /var/lib/rdma-qosd");
  EXPECT_TRUE(gets_sample("repairs_total" + kEth1 + "} 2"));
}

TEST_F(MetricsFile, AReadOnlyDiskStopsNeitherTheStartNorARepair) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  mount_small_disk("ro");
  write_profile(metrics_profile(kOwnMetrics, "1s"));
  unit::start();
  expect_repairs_and_one_error(port, "Read-only file system");
}

TEST_F(MetricsFile, TheDropInThatTheErrorNamesOpensAnotherDirectory) {
  plug_wrong_port("eth1", "mlx5_0");
  const std::string path = "/srv/metrics/100% sure/rdma-qos.prom";
  must("mkdir -p /srv/metrics /etc/systemd/system/rdma-qosd.service.d");
  checked(mkdir("/srv/metrics/100% sure", 0755), "mkdir");
  write_profile(metrics_profile(path, "1h"));
  unit::start();
  ASSERT_TRUE(eventually([&] { return errors().size() == 1; }));
  const std::string message = errors()[0].at("MESSAGE");
  const size_t start = message.find("ReadWritePaths=");
  const std::string drop_in = "/etc/systemd/system/rdma-qosd.service.d/metrics.conf";
  ASSERT_TRUE(contains(message, drop_in));
  write_file(drop_in,
             "[Service]\n" + message.substr(start, message.find(" and then") - start) + "\n");
  must("systemctl daemon-reload");
  unit::systemctl("restart");
  EXPECT_TRUE(gets_sample("in_sync 1", path));

  write_profile(metrics_profile("/tmp/rdma-qos.prom", "1h"));
  unit::systemctl("reload");
  EXPECT_TRUE(eventually([&] { return contains(journal_.text(), "PrivateTmp=no"); }));
}

}  // namespace
}  // namespace lab
