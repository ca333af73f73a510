#include "support/example_host.hpp"
#include "support/usage.hpp"

namespace lab {

// The counts among the targets of docs/performance.md.
namespace {

using Cost = LabTest;

// The daemon may look at a link once more 2 s after bouncing it, which no firmware command shows.
long sleeps_after_the_start() {
  pause_for(2s);
  return usage_of(unit::main_pid()).sleeps;
}

TEST_F(Cost, AFirstApplyAndAPassOverACorrectPort) {
  const ExampleHost host;
  write_profile(kExampleProfile);
  host.eth1.control("clear");
  ASSERT_TRUE(exits(qosd("--once"), 0));
  EXPECT_LE(host.eth1.reads(), 160);
  EXPECT_EQ(host.eth1.bounces(), 1);

  ASSERT_TRUE(goes_quiet());
  host.eth1.control("clear");
  EXPECT_EQ(tasks_started_by("rdma-qosd --once"), 0);
  EXPECT_GT(host.eth1.reads(), 0);
  EXPECT_LE(host.eth1.reads(), 40);
  EXPECT_EQ(host.eth1.writes(), 0);
}

TEST_F(Cost, EventsReachOnlyTheDeviceThatTheyAreAbout) {
  const ExampleHost host;
  write_profile(kNoPeriodicCheck + kExampleProfile);
  start_and_settle();
  const auto commands_beside = [](const Nic& nic) {
    return total_reads() + total_writes() - nic.reads() - nic.writes();
  };

  long others = commands_beside(host.eth1);
  for (const char* event : {"flap lose", "reload lose"}) {
    host.eth1.control(event);
    ASSERT_TRUE(host.eth1.reaches(kGpuValues));
    ASSERT_TRUE(goes_quiet());
  }
  EXPECT_EQ(commands_beside(host.eth1), others);

  others = total_reads() + total_writes();
  const Nic vf = plug_vf(host.eth2, "vendor=1 netdev=vf0");
  ASSERT_TRUE(vf.reaches("cm_tos=160"));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(commands_beside(vf), others);
}

TEST_F(Cost, PodsThatComeAndGoDoNotWakeTheDaemon) {
  // Loading a module is an event too.
  must("modprobe -a veth bridge");
  const Nic port = configured_port();
  const long sleeps = sleeps_after_the_start();
  port.control("clear");
  churn_veths(20);
  for (const char* change :
       {"add cni0 up type bridge", "add pod type veth peer name peer", "set pod name renamed",
        "set renamed up master cni0", "delete renamed", "delete cni0"}) {
    must(std::string("ip link ") + change);
  }
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(usage_of(unit::main_pid()).sleeps, sleeps);
  EXPECT_EQ(port.reads() + port.writes(), 0);

  must("ip link add bond7 type bond");
  EXPECT_TRUE(eventually([&] { return usage_of(unit::main_pid()).sleeps > sleeps; }));
}

TEST_F(Cost, AnIdleDaemonDoesNotWake) {
  configured_port();
  const long sleeps = sleeps_after_the_start();
  pause_for(3s);
  EXPECT_EQ(usage_of(unit::main_pid()).sleeps, sleeps);
}

}  // namespace

}  // namespace lab
