#include <csignal>
#include <list>

#include "support/example_host.hpp"
#include "support/links.hpp"

namespace lab {
namespace {

using Adversity = LabTest;

TEST_F(Adversity, LostEventsLeadToAFullRescan) {
  const Nic port = configured_port();
  must("ip link add noise up type bond");
  kill(unit::main_pid(), SIGSTOP);
  for (int event = 0; event < 3000; ++event) {
    set_mtu("noise", 1000 + event % 2);
  }
  port.control("set cnp_dscp=10");
  port.control("link_event");
  kill(unit::main_pid(), SIGCONT);
  EXPECT_TRUE(port.reaches(kGpuValues));
  EXPECT_TRUE(contains(journal_.text(), "events were lost"));
}

// One port takes 13 s and all three 40 s, so the watchdog has to be fed between them.
TEST_F(Adversity, SlowFirmwareDoesNotTripTheWatchdog) {
  const std::vector<Nic> ports{plug("mlx5 vendor=1"), plug("mlx5 vendor=1"), plug("mlx5 vendor=1")};
  must("mkdir /etc/systemd/system/rdma-qosd.service.d");
  write_file("/etc/systemd/system/rdma-qosd.service.d/test.conf", "[Service]\nWatchdogSec=30\n");
  must("systemctl daemon-reload");
  write_profile("");
  unit::start();
  const pid_t daemon = unit::main_pid();
  for (const Nic& port : ports) {
    port.control("set command_ms=100");
  }
  write_profile(kNoPeriodicCheck + "groups: {gpu: {nics: all, rdma: {priority: 5}}}");
  kill(daemon, SIGHUP);
  for (const Nic& port : ports) {
    EXPECT_TRUE(port.reaches("pfc=0x20 trust_dscp=1"));
  }
  for (const Nic& port : ports) {
    port.control("heal");
  }
  EXPECT_TRUE(eventually([] { return contains(unit::status_text(), "3 ports in sync"); }));
  EXPECT_EQ(unit::main_pid(), daemon);
}

TEST_F(Adversity, ASecondDaemonRefusesToStart) {
  configured_port();
  const Outcome second = qosd("");
  EXPECT_TRUE(exits(second, 1));
  EXPECT_TRUE(contains(second.err, "already running"));
}

TEST_F(Adversity, OnceAndQueryBesideTheDaemonRepeatNoWrite) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  const Nic twin = plug_wrong_port("eth2", "mlx5_1");
  write_profile("groups: {gpu: {nics: eth2, rdma: {priority: 5}}}");
  ASSERT_TRUE(exits(qosd("--once"), 0));

  write_profile(gpu_profile());
  port.control("set command_ms=10");
  unit::start_without_waiting();
  std::list<Process> others;
  for (const char* mode : {"--once", "--query", "--once", "--query"}) {
    others.emplace_back(std::string("/usr/sbin/rdma-qosd ") + mode);
  }
  for (Process& other : others) {
    const Outcome outcome = other.wait();
    EXPECT_LE(outcome.status, 1) << outcome.text();
    EXPECT_FALSE(contains(outcome.out, "failed"));
  }
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(port.has(kGpuValues + " bounces=1"));
  EXPECT_EQ(port.writes(), twin.writes());
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});
}

Outcome run_once_until(const std::string& call, int nth) {
  return run("strace -qq -o /dev/null -e trace=" + call + " -e inject=" + call +
             ":signal=KILL:when=" + std::to_string(nth) + " /usr/sbin/rdma-qosd --once");
}

TEST_F(Adversity, TheConfigfsDirectoriesThatSeveralProcessesLeftAreRemoved) {
  plug_wrong_port("eth1", "mlx5_0");
  plug_wrong_port("eth2", "mlx5_1");
  const auto manage = [](const std::string& nics) {
    write_profile("groups: {gpu: {nics: [" + nics + "], rdma: {priority: 5}}}");
  };
  manage("eth1, eth2");
  ASSERT_TRUE(exits(qosd("--once"), 0));
  for (const char* nic : {"eth1", "eth2"}) {
    manage(nic);
    // It removes nothing, as if it had been killed, and not what the one before it left either.
    run("strace -qq -o /dev/null -e trace=rmdir,unlink -e inject=rmdir,unlink:retval=0 "
        "/usr/sbin/rdma-qosd --query");
  }
  ASSERT_EQ(list_directory(kRdmaCm).size(), 2U);
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});
}

// strace counts the calls of each kind that can change anything, and kills at the Nth.
TEST_F(Adversity, AKillAtAnyPointOfAPassIsRecoveredFrom) {
  write_profile(gpu_profile());
  int kills = 0;
  for (const std::string call : {"sendmsg", "write", "mkdir", "rmdir", "symlink", "rename"}) {
    for (int nth = 1;; ++nth) {
      const Nic port = plug_wrong_port("eth1", "mlx5_0");
      port.control("refuse register=QPDPM skip=2 count=1");
      const Outcome killed = run_once_until(call, nth);
      port.control("heal");
      EXPECT_TRUE(exits(qosd("--once"), 0)) << call << nth;
      EXPECT_TRUE(port.has(kGpuValues + " bounces=1")) << call << nth;
      EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{}) << call << nth;
      EXPECT_FALSE(contains(must("ip link show eth1"), "rdmaqos")) << call << nth;
      port.control("unplug");
      if (killed.status != 128 + SIGKILL) {
        break;
      }
      ++kills;
    }
  }
  EXPECT_GE(kills, 20);
}

}  // namespace
}  // namespace lab
