#include <csignal>
#include <filesystem>

#include "support/example_host.hpp"

namespace lab {
namespace {

// Firmware commands of dcbnl's one read. A whole visit has 33.
constexpr long kLongestCall = 28;

class NothingStops : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    first_ = plug_wrong_port("eth1", "mlx5_0");
    second_ = plug_wrong_port("eth2", "mlx5_1");
    write_profile(kNoPeriodicCheck + "groups: {gpu: {nics: [eth1, eth2], rdma: {priority: 5}}}");
  }

  void TearDown() override {
    LabTest::TearDown();
    for (const std::string& path : mounts_) {
      must("umount --lazy " + path);
    }
  }

  void mount(const std::string& arguments, const std::string& path) {
    must("mount " + arguments + " " + path);
    mounts_.push_back(path);
  }

  static testing::AssertionResult is_read_again(const Nic& port) {
    return eventually([&, reads = port.reads()] { return port.reads() > reads + 1; });
  }

  Nic first_{""};
  Nic second_{""};
  std::vector<std::string> mounts_;
};

TEST_F(NothingStops, AStoppedQuery) {
  start_and_settle();
  first_.control("set command_ms=100");
  const Process query("/usr/sbin/rdma-qosd --query");
  ASSERT_TRUE(is_read_again(first_));
  query.signal(SIGSTOP);
  for (const Nic& port : {first_, second_}) {
    port.control("heal");
    port.control("reload lose");
    EXPECT_TRUE(port.reaches(kGpuValues));
  }
}

TEST_F(NothingStops, ASlowPort) {
  start_and_settle();
  first_.control("set command_ms=150");
  first_.control("link_event");
  ASSERT_TRUE(is_read_again(first_));
  first_.control("clear");
  second_.control("set pfc=0");
  second_.control("link_event");
  EXPECT_TRUE(second_.reaches("pfc=0x20"));
  EXPECT_LE(first_.reads(), kLongestCall);
  first_.control("heal");
}

TEST_F(NothingStops, AWaitAndAQueryEndAtTheirDeadline) {
  ASSERT_TRUE(exits(qosd("--once"), 0));
  for (const char* arguments : {"--wait 2", "--query --timeout 2"}) {
    for (const Nic& port : {first_, second_}) {
      port.control("set command_ms=200");
      port.control("clear");
    }
    EXPECT_TRUE(exits(qosd(arguments), 2));
    EXPECT_LE(first_.reads(), kLongestCall);
    EXPECT_EQ(second_.reads(), 0);
  }
}

TEST_F(NothingStops, AnInterfaceThatCannotBeRead) {
  mount("--bind /dev/null", std::filesystem::canonical("/sys/class/net/eth1/dev_port"));
  unit::start_without_waiting();
  EXPECT_TRUE(second_.reaches(kGpuValues));
  EXPECT_EQ(Report(qosd("--query --json").out).nic("eth1", "status"), "unreadable");
  journal_.catch_up();
  EXPECT_TRUE(contains(journal_.text(), "eth1: unreadable"));
}

TEST_F(NothingStops, AFullRunDirectoryWhoseOriginalsAreSavedLater) {
  for (const Nic& port : {first_, second_}) {
    port.control("set rx_pause=0 tx_pause=0");
  }
  must("mkdir /run/rdma-qosd");
  mount("-t tmpfs -o size=4k,mode=755 full", "/run/rdma-qosd");
  write_file("/run/rdma-qosd/filler", "x");
  start_and_settle();
  EXPECT_TRUE(first_.has(kGpuValues));
  EXPECT_TRUE(contains(qosd("--restore --dry-run").out, "no room"));
  must("mount -o remount,size=1m /run/rdma-qosd");
  EXPECT_TRUE(eventually([&] { return contains(journal_.text(), "state is saved again"); }));
  unit::systemctl("stop");
  EXPECT_TRUE(exits(qosd("--restore"), 0));
  EXPECT_TRUE(first_.has("pfc=0x81 cm_tos=0"));
}

TEST_F(NothingStops, OrWhoseLossIsAdmitted) {
  must("mkdir /run/rdma-qosd");
  mount("-t tmpfs -o size=4k,mode=755 full", "/run/rdma-qosd");
  write_file("/run/rdma-qosd/filler", "x");
  qosd("--once");
  EXPECT_TRUE(first_.has(kGpuValues));
  EXPECT_TRUE(exits(qosd("--restore"), 2));
}

TEST_F(NothingStops, AReadOnlyOrRemovedRunDirectoryHidesNoDaemon) {
  const auto expect_one_daemon = [] {
    EXPECT_EQ(Report(qosd("--query --json").out).top("daemon_running"), "true");
    EXPECT_TRUE(contains(run("timeout 20 /usr/sbin/rdma-qosd").err, "already running"));
  };
  start_and_settle();
  remove_tree("/run/rdma-qosd");
  expect_one_daemon();

  unit::systemctl("stop");
  mount("-t tmpfs -o ro,mode=755 sealed", "/run/rdma-qosd");
  {
    const Process daemon("/usr/sbin/rdma-qosd");
    ASSERT_TRUE(is_read_again(second_));
    expect_one_daemon();
  }
  EXPECT_TRUE(exits(qosd("--restore"), 2));
}

TEST_F(NothingStops, AKillLosesNoEntryOfAWrite) {
  first_.control("set command_ms=30");
  unit::start_without_waiting();
  ASSERT_TRUE(first_.reaches("bounces=1"));
  signals_sent_.insert(SIGKILL);
  checked(kill(unit::main_pid(), SIGKILL), "kill");
  first_.control("heal");
  journal_.catch_up();
  EXPECT_EQ(journal_
                .entries({{"MESSAGE_ID", "c1f0a8e5b7d34c629e3a5d7f40b2916e"},
                          {"INTERFACE", "eth1"},
                          {"SETTING", "pfc"},
                          {"DESIRED_VALUE", "5"}})
                .size(),
            1U);
}

}  // namespace
}  // namespace lab
