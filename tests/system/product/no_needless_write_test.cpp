// A correct host is looked at, and never written to.
#include "support/example_host.hpp"

namespace lab {
namespace {

using NoNeedlessWrite = LabTest;

template <typename Action>
void expect_a_look_but_no_write(Action action) {
  const ExampleHost host;
  write_profile(kNoPeriodicCheck + kExampleProfile);
  start_and_settle();
  ASSERT_TRUE(host.is_configured());
  const long reads = total_reads();
  const long writes = total_writes();

  action(host);
  EXPECT_TRUE(eventually([&] { return total_reads() > reads; })) << "the daemon did not look";
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(total_writes(), writes);
  EXPECT_TRUE(host.is_configured());
  EXPECT_EQ(unit::active_state(), "active");
}

TEST_F(NoNeedlessWrite, Restart) {
  expect_a_look_but_no_write([](const ExampleHost&) { must("systemctl restart rdma-qosd"); });
}

TEST_F(NoNeedlessWrite, RestartWithoutTheStateDirectory) {
  expect_a_look_but_no_write([](const ExampleHost& host) {
    must("systemctl stop rdma-qosd");
    EXPECT_TRUE(host.is_configured()) << "stopping must leave the settings in place";
    remove_tree("/run/rdma-qosd");
    unit::start();
  });
}

TEST_F(NoNeedlessWrite, Reload) {
  expect_a_look_but_no_write([](const ExampleHost&) { must("systemctl reload rdma-qosd"); });
}

TEST_F(NoNeedlessWrite, HundredLinkEvents) {
  expect_a_look_but_no_write([](const ExampleHost& host) {
    for (int i = 0; i < 50; ++i) {
      host.eth1.control("link_event");
      host.eno2.control("link_event");
    }
    host.eth2.control("flap");
  });
}

TEST_F(NoNeedlessWrite, APortSetDownStaysDown) {
  expect_a_look_but_no_write([](const ExampleHost& host) {
    must("ip link set eth1 down");
    ASSERT_TRUE(goes_quiet());
    must("systemctl restart rdma-qosd");
    ASSERT_TRUE(goes_quiet());
    EXPECT_TRUE(host.eth1.has("up=0"));
  });
}

TEST_F(NoNeedlessWrite, PeriodicChecksWriteAndLogNothing) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  give_address("eth1");
  write_profile("check_interval: 2s\ngroups: {gpu: {nics: eth1, rdma: {priority: 5}}}");
  start_and_settle();
  const Journal since_settled;
  const long writes = port.writes();
  for (int check = 0; check < 2; ++check) {
    const long reads = port.reads();
    ASSERT_TRUE(eventually([&] { return port.reads() > reads; }));
    ASSERT_TRUE(goes_quiet(500ms));
  }
  EXPECT_EQ(port.writes(), writes);
  EXPECT_EQ(since_settled.text(), "");
}

}  // namespace
}  // namespace lab
