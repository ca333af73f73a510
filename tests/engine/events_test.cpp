#include "engine_test.hpp"
#include "rdma_qos/kernel/kernel.hpp"

namespace rdma_qos {

namespace {

using testing::HasSubstr;

using Events = EngineTest;

TEST_F(Events, AStartConfiguresEachPortWithOneBounceAndThenSleeps) {
  const FakePort& port = kernel_.plug("eth1");
  const FakePort& spare = kernel_.plug("eth9");
  const FakePort& vf = kernel_.plug("vf0", "mlx5_core", &port);
  start(profile_with());
  EXPECT_TRUE(is_lossless(port));
  EXPECT_EQ(port.bounces.size(), 1U);
  EXPECT_EQ(kernel_.files[vf.cm_file("default_roce_tos")], "160");
  EXPECT_EQ(vf.pfc(), 0U);
  EXPECT_EQ(spare.reads + spare.writes, 0);
  EXPECT_TRUE(daemon_->is_ready());
  EXPECT_EQ(daemon_->status(), "1 port and 1 VF in sync");
  EXPECT_EQ(logged("eth1: pfc changed from none to 5 (start)"), 1);
  EXPECT_EQ(run_for(50min), 1);
}

TEST_F(Events, ACorrectPortIsLookedAtAndNeverWritten) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  const int writes = port.writes;
  const std::map<std::string, std::function<void()>> reasons{
      {"restart", [&] { start(profile_with()); }},
      {"reload", [&] { reload(profile_with()); }},
      {"link event", [&] { kernel_.events.changed_links = {port.state.link}; }},
      {"dcb event", [&] { kernel_.events.dcb_interfaces = {"eth1"}; }},
      {"lost events", [&] { kernel_.events.overrun = true; }},
      {"periodic check", [&] { run_for(1h); }}};
  for (const auto& [name, cause] : reasons) {
    const int reads = port.reads;
    cause();
    run_for(1s);
    EXPECT_GT(port.reads, reads) << name;
    EXPECT_EQ(port.writes, writes) << name;
  }
}

TEST_F(Events, EachKindRepairsOnlyItsOwnPortAndNamesItself) {
  FakePort& port = kernel_.plug("eth1");
  const FakePort& other = kernel_.plug("eth2");
  start(profile_with());
  const int other_reads = other.reads;
  const std::vector<std::pair<std::string, KernelEvents>> kinds{
      {"link event", {.changed_links = {port.state.link}}},
      {"dcb event", {.dcb_interfaces = {"eth1"}}},
      {"link event", {.renamed_functions = {port.function.path}}},
      {"device added", {.reset_functions = {port.function.path}}}};
  for (const auto& [trigger, events] : kinds) {
    log_.str("");
    kernel_.files[port.cm_file("default_roce_tos")] = "0";
    kernel_.events = events;
    run_for(1s);
    EXPECT_TRUE(is_lossless(port)) << trigger;
    EXPECT_EQ(logged("cma_roce_tos changed from 0 to 160 (" + trigger), 1) << log_.str();
  }
  EXPECT_EQ(other.reads, other_reads);
}

TEST_F(Events, ASilentLossWaitsForThePeriodicCheckOrForLostEvents) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  port.dcb.pfc->enabled = {};
  run_for(59min);
  EXPECT_EQ(port.pfc(), 0U);
  run_for(2min);
  EXPECT_TRUE(is_lossless(port));

  port.dcb.pfc->enabled = {};
  kernel_.events.overrun = true;
  run_for(1s);
  EXPECT_TRUE(is_lossless(port));
  EXPECT_EQ(logged("events were lost"), 1);
}

TEST_F(Events, AStormCostsOneVisitInEachWindow) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  port.reads = 0;
  kernel_.events.changed_links = {port.state.link};
  run_for(1s);
  const int reads_of_a_visit = std::exchange(port.reads, 0);
  for (int event = 0; event < 1000; ++event) {
    kernel_.events.changed_links = {port.state.link};
    run_for(1ms);
  }
  EXPECT_GT(port.reads, 0);
  EXPECT_LE(port.reads, 11 * reads_of_a_visit);
}

TEST_F(Events, APodsInterfaceCostsNoScan) {
  const FakePort& port = kernel_.plug("eth1");
  start("check_interval: 1h\ngroups: {gpu: {nics: [eth1, wire], rdma: {priority: 5}}}");
  const int scans = kernel_.scans;
  const int reads = port.reads;
  const Link veth{.index = 99, .name = "pod", .kind = "veth"};
  kernel_.events = {.changed_links = {veth}, .removed_links = {veth}};
  run_for(1s);
  EXPECT_EQ(kernel_.scans, scans);
  EXPECT_EQ(port.reads, reads);
}

TEST_F(Events, AVirtualLinkIsListenedToOnceItHasAnRdmaDevice) {
  kernel_.plug("eth1");
  start("check_interval: 1h\ngroups: {gpu: {nics: eth1, rdma: {priority: 5}}}");
  EXPECT_EQ(kernel_.optional_events, OptionalEvents{});
  FakePort& soft = kernel_.plug("wire");
  soft.state.link.kind = "veth";
  run_for(1s);
  EXPECT_EQ(kernel_.optional_events.virtual_links, std::set{soft.state.link.index});
}

TEST_F(Events, AStartEndsOnlyWithFilesThatHaveNotChangedMeanwhile) {
  const FakePort& port = kernel_.plug("eth1");
  const FakePort& other = kernel_.plug("eth9");
  start_without_waiting(profile_with());
  folder_.write("profile.d/more.yaml", "groups: {more: {nics: eth9, rdma: {priority: 3}}}");
  run_for(5s);
  EXPECT_TRUE(daemon_->is_ready());
  EXPECT_TRUE(is_lossless(port));
  EXPECT_EQ(other.pfc(), 0x08U);
  EXPECT_EQ(logged("loaded "), 2);
  start(profile_with());
  EXPECT_EQ(logged("loaded "), 3);
}

TEST_F(Events, AMissingPortDelaysNoStartAndIsServedWhenItArrives) {
  start_without_waiting("check_interval: 1h\ngroups: {gpu: {nics: eth1, rdma: {priority: 5}}}");
  run_for(10ms);
  EXPECT_TRUE(daemon_->is_ready());
  EXPECT_THAT(daemon_->status(), HasSubstr("1 missing"));
  const FakePort& port = kernel_.plug("eth1");
  run_for(1s);
  EXPECT_TRUE(is_lossless(port));
  EXPECT_EQ(daemon_->status(), "1 port in sync");
  EXPECT_EQ(logged("eth1: missing"), 1);
}

TEST_F(Events, FilesThatComeLateAreWaitedForWithoutReadingTheFirmware) {
  const FakePort& port = kernel_.plug("eth1");
  kernel_.remove_files(port.ecn_directory());
  start(profile_with());
  EXPECT_THAT(daemon_->status(), HasSubstr("1 pending"));
  const int reads = port.reads;
  run_for(10min);
  EXPECT_EQ(port.reads, reads);
  kernel_.add_vendor_files(port);
  run_for(1100ms);
  EXPECT_TRUE(is_lossless(port));
}

TEST_F(Events, FilesThatAreProbablyNeverComingStopCostingWakeUps) {
  const FakePort& port = kernel_.plug("eth1");
  kernel_.remove_files(port.ecn_directory());
  kernel_.remove_files(port.override_file());
  kernel_.files["/sys/kernel/debug/tracing"] = "";
  start(profile_with());
  EXPECT_GT(run_for(30s), 10);
  EXPECT_EQ(run_for(30min), 1);
}

TEST_F(Events, AnEventOvertakesThePeriodicCheck) {
  FakePort& first = kernel_.plug("eth1");
  const FakePort& second = kernel_.plug("eth2");
  const FakePort& third = kernel_.plug("eth3");
  start("groups: {gpu: {nics: all, rdma: {priority: 5}}}");
  const int reads = second.reads;
  first.on_read = [&] {
    kernel_.files[third.cm_file("default_roce_tos")] = "0";
    kernel_.events.dcb_interfaces = {"eth3"};
    return Result<>();
  };
  int reads_at_repair = -1;
  kernel_.before_write = [&] { reads_at_repair = second.reads; };
  run_for(7s);
  EXPECT_EQ(reads_at_repair, reads);
}

TEST_F(Events, APortIsLeftAloneUntilUdevHasNamedIt) {
  kernel_.files["/run/udev/control"] = "";
  FakePort& port = kernel_.plug("eth9");
  start(profile_with("expect_nics: 0"));
  port.state.link.name = "eth1";
  port.is_named = false;
  kernel_.reload_driver(port);
  run_for(3s);
  EXPECT_EQ(port.writes, 0);
  port.is_named = true;
  kernel_.events.named_rdma_devices = {port.function.path + "/infiniband/" + port.rdma.name};
  run_for(400ms);
  EXPECT_TRUE(is_lossless(port));
}

TEST_F(Events, APortThatIsRenamedOutOfItsGroupBeforeAWriteGetsNone) {
  FakePort& port = kernel_.plug("eth1");
  kernel_.before_write = [&] { port.state.link.name = "eth9"; };
  start(profile_with("expect_nics: 0"));
  EXPECT_EQ(kernel_.before_write, nullptr);
  EXPECT_EQ(port.writes, 0);
  EXPECT_EQ(daemon_->status(), "0 ports in sync");
}

TEST_F(Events, AFailedScanIsLoggedOnceAndTriedAgain) {
  const FakePort& port = kernel_.plug("eth1");
  kernel_.scan_error = Error{EIO, "no list"};
  start(profile_with());
  EXPECT_EQ(logged("no list"), 1);
  EXPECT_EQ(port.writes, 0);
  kernel_.scan_error.reset();
  run_for(5s);
  EXPECT_TRUE(is_lossless(port));
}

TEST_F(Events, ARejectedReloadKeepsTheLastProfileInForce) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  reload("mode: never");
  EXPECT_TRUE(daemon_->is_ready());
  EXPECT_THAT(daemon_->status(), HasSubstr("rejected"));
  kernel_.reload_driver(port);
  run_for(1s);
  EXPECT_TRUE(is_lossless(port));
  reload(profile_with("rdma: {priority: 3}"));
  EXPECT_EQ(port.pfc(), 0x08U);
  EXPECT_EQ(daemon_->status(), "1 port in sync");
}

TEST_F(Events, AnObserverSaysEachThingOnceAndWritesNothing) {
  const FakePort& port = kernel_.plug("eth1");
  start("mode: observe\ntcp_ecn: true\n" + profile_with());
  run_for(3h);
  EXPECT_EQ(port.writes, 0);
  EXPECT_EQ(kernel_.files["/proc/sys/net/ipv4/tcp_ecn"], "2");
  EXPECT_EQ(logged("eth1: pfc is none, should be 5"), 1);
  EXPECT_EQ(logged("host: tcp_ecn is 2, should be 1"), 1);
}

}  // namespace

}  // namespace rdma_qos
