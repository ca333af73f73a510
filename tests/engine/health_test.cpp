#include "health_test.hpp"

namespace rdma_qos {
namespace {

TEST_F(HealthOfHost, ABusyHostIsOkAndWhatADriverLacksIsNotChecked) {
  eth1_.statistics["rx_crc_errors_phy"] = 1'000'000'000;
  start_busy();
  EXPECT_EQ(line(), "OK 2 ports, no finding in the last 60 s");
  EXPECT_EQ(logged("health:"), 0) << log_.str();
  const Json ports = health_as_json(health()).at("ports");
  EXPECT_EQ(ports[0]["not_available"].dump(), R"(["gid","pcie"])");
  EXPECT_EQ(ports[1]["checked"].dump(), R"(["link","settings","speed"])");
  EXPECT_NEAR(ports[0]["rates"]["pauses_rx"].get<double>(), 70, 2);
}

TEST_F(HealthOfHost, EachCounterHasItsLevelAndItsCulprit) {
  start_busy();
  for (const auto& [changes, expected] : std::vector<std::pair<PerSecondByName, std::string>>{
           {{{"rx_crc_errors_phy", 1}}, "physical_errors warn node"},
           {{{"rx_crc_errors_phy", 40}}, "physical_errors fail node"},
           {{{"rx_prio5_discards", 1}}, "discards warn unknown"},
           {{{"hw:out_of_sequence", 28}}, ""},
           {{{"hw:out_of_sequence", 33}}, "loss warn fabric"},
           {{{"hw:packet_seq_err", 30'000}}, "loss warn fabric"},
           {{{"rx_prio5_pause_duration", 990'000}}, "pause_rx warn fabric"},
           {{{"tx_prio5_pause_duration", 40'000}}, "pause_tx warn node"},
           {{{"tx_prio5_pause_duration", 600'000}}, "pause_tx fail node"},
           {{{"tx_pause_storm_warning_events", 1}}, "pause_storm warn node"},
           {{{"tx_pause_storm_error_events", 1}}, "pause_storm fail node"},
           {{{"tx_prio5_bytes", 0}, {"tx_prio0_bytes", 10'000'000'000}},
            "wrong_priority warn node"},
           {{{"rx_prio5_bytes", 0}, {"rx_prio0_bytes", 10'000'000'000}},
            "wrong_priority warn fabric"},
           // Loopback is RDMA that is on no priority of the wire.
           {{{"tx_prio5_bytes", 0}, {"rx_prio5_bytes", 0}}, ""},
           {{{"rx_prio5_pause_duration", 100'000},
             {"hw:np_ecn_marked_roce_packets", 0},
             {"hw:rp_cnp_handled", 0}},
            "ecn warn fabric; pause_rx warn fabric"}}) {
    run_traffic(75, changes);
    EXPECT_EQ(findings(), expected) << changes.begin()->first;
    run_traffic(75);
    EXPECT_EQ(findings(), "") << changes.begin()->first;
  }
}

TEST_F(HealthOfHost, AFindingIsLoggedOnceAndEndsOnlyAfterACleanWindowEvenAcrossARestart) {
  start_busy();
  run_traffic(45, {{"tx_prio5_pause_duration", 1'000'000}});
  EXPECT_THAT(line(), testing::StartsWith("FAIL eth1: pauses the switch"));
  run_traffic(20);
  start(profile());
  run_traffic(15);
  EXPECT_EQ(findings(), "pause_tx fail node") << "less than half of the window is bad by now";
  EXPECT_EQ(logged("health: ended"), 0);
  run_traffic(40);
  EXPECT_EQ(findings(), "");
  EXPECT_EQ(logged("health: FAIL eth1"), 1) << log_.str();
  EXPECT_EQ(logged("health: ended: eth1: pauses the switch"), 1) << log_.str();
}

TEST_F(HealthOfHost, AResetCounterIsNoFinding) {
  start_busy();
  eth1_.statistics["rx_packets_phy"] = 0;
  eth1_.statistics["rx_crc_errors_phy"] = 5000;
  run_traffic(80);
  EXPECT_EQ(logged("health:"), 0) << log_.str();
}

TEST_F(HealthOfHost, ChecksThatAreFarApartAreJudgedBetweenTheLastTwo) {
  count({}, 0);
  start("check_interval: 5m\n" + profile());
  EXPECT_EQ(line(), "OK 2 ports, counters not judged yet");
  run_traffic(400);
  run_traffic(1, {{"rx_prio5_discards", 7}});
  run_traffic(300);
  EXPECT_EQ(line(), "WARN eth1: 7 discards on a lossless priority in 300 s");
}

TEST_F(HealthOfHost, TheWindowStaysSmallAtTheShortestInterval) {
  count({}, 0);
  start("check_interval: 1s\n" + profile());
  run_traffic(200);
  EXPECT_THAT(load_health_memory(folder_.path("run")).begin()->second.window.tallies(),
              testing::SizeIs(testing::AllOf(testing::Ge(10), testing::Le(14))));
}

TEST_F(HealthOfHost, WhereOnlyFramesAndPortTotalsAreCountedNoneIsBlamedOnAGuess) {
  traffic_ = {{"tx_priority_5_xoff.nic", 500},
              {"rx_dropped.nic", 100},
              {"hw:RxUDP", 3'000'000},
              {"hw:Rcvd Out of order packets", 0}};
  start_busy();
  EXPECT_EQ(findings(), "");
  EXPECT_FALSE(health().ports[0].checked.contains(HealthCheck::kPauseTx));
  run_traffic(75, {{"tx_priority_5_xoff.nic", 2980}, {"hw:Rcvd Out of order packets", 1}});
  EXPECT_EQ(findings(), "pause_tx warn node; discards warn unknown");
}

TEST_F(HealthOfHost, TheProfileSetsTheLimits) {
  traffic_["hw:out_of_sequence"] = 300;
  traffic_["rx_prio5_pause_duration"] = 100'000;
  traffic_["rx_prio5_discards"] = 1;
  eth2_.speed = {25'000'000};
  start_busy("health: {ignore: discards, max_loss: 0.1%, max_paused: 20%, speed: 25G}");
  EXPECT_EQ(findings(), "");
  reload(profile());
  EXPECT_EQ(line(), "FAIL eth2: speed 25Gbit, should be 100Gbit, and 3 more");
}

TEST_F(HealthOfHost, OurOwnBouncesAndTheLossAfterThemAreNoFault) {
  start_busy();
  for (const char* keys : {"pfc: [3, 5]", "", "pfc: [3, 5]", ""}) {
    count({{"hw:out_of_sequence", 1'000'000}}, 1);
    reload(profile(keys));
    run_traffic(40);
  }
  // Also those of another process.
  pass(profile("pfc: [2, 5]"), {.write = true});
  run_traffic(40);
  EXPECT_GE(eth1_.bounces.size(), 6U);
  EXPECT_EQ(logged("health:"), 0) << log_.str();
}

TEST_F(HealthOfHost, ALinkThatDoesNotComeBackFromOurBounceFailsInTheEnd) {
  kernel_.after_write = [&](const Action& /*action*/) { kernel_.carrier_returns.clear(); };
  start("check_interval: 1h\ngroups: {gpu: {nics: eth1, rdma: {priority: 5}}}");
  EXPECT_EQ(findings(), "");
  run_for(26s);
  EXPECT_EQ(line(), "FAIL eth1: no carrier");
}

TEST_F(HealthOfHost, AHeldChangeIsAWarningAndAHeldRepairAFault) {
  start(profile());
  reload(profile("rdma: {priority: 3}, disruptive_changes: when_down"));
  ASSERT_EQ(eth1_.pfc(), 0x20U);
  EXPECT_EQ(line(), "WARN eth1: change held by its carrier, and 1 more");
  eth1_.dcb.pfc = Pfc{.capability = 8};
  run_for(15s);
  EXPECT_THAT(line(), testing::StartsWith("FAIL eth1: pending: "));
}

TEST_F(HealthOfHost, ARefusedSettingFailsAndAnUnreadOneIsUnknown) {
  eth2_.on_read = [] { return Result<>(system_error(EIO, "reading")); };
  start(profile());
  EXPECT_THAT(line(), testing::MatchesRegex("UNKNOWN eth2: .* cannot be read"));
  eth2_.on_read = [] { return Result<>(); };
  eth2_.refuses = is_a<SetPfc>;
  run_for(20s);
  EXPECT_THAT(line(), testing::StartsWith("FAIL eth2: failed: pfc is none, should be 5"));
}

TEST_F(HealthOfHost, AVanishedPortFailsUntilItIsBackOrExcluded) {
  const FakePort& vf = kernel_.plug("vf1", "mlx5_core", &eth1_);
  start(profile());
  kernel_.unplug(vf);
  kernel_.unplug(eth2_);
  run_for(1s);
  EXPECT_EQ(line(), "FAIL eth2: it has vanished since boot");
  for (const char* nics : {"all", "'driver:mlx5_core'", "[eth1, eth2]"}) {
    start(fmt::format("groups: {{gpu: {{nics: {}, rdma: {{priority: 5}}}}}}", nics));
    EXPECT_EQ(line(), "FAIL eth2: it has vanished since boot") << nics;
  }
  reload(profile("exclude: eth2"));
  EXPECT_EQ(findings(), "");
  reload(profile());
  EXPECT_EQ(findings(), "link fail node");
  kernel_.plug("eth2");
  run_for(5s);
  EXPECT_EQ(findings(), "");
}

TEST_F(HealthOfHost, TheProfileIsJudgedToo) {
  start("groups: {}");
  EXPECT_EQ(line(), "FAIL the profile manages none of the RoCE ports");
  reload("groups: {gpu: {nics: [eth1, eth7], rdma: {priority: 5}}}");
  EXPECT_EQ(line(), "FAIL eth7: it is missing");
  reload(profile("expect_nics: 3"));
  EXPECT_EQ(line(), "FAIL group gpu: it has 2 of the 3 ports in expect_nics");
  reload(profile());
  reload("groups: [");
  EXPECT_EQ(line(), "WARN the edited profile was rejected");
}

TEST_F(HealthOfHost, DamagedFilesAreStartedAfresh) {
  start_busy();
  for (const char* text : {"", "[]", R"({"ports": {"a": {"id": 1}}, "findings": 3})"}) {
    folder_.write("run/health.window", text);
    folder_.write("run/health.status", text);
    EXPECT_FALSE(load_health_status(folder_.path("run")));
    start(profile());
    EXPECT_EQ(findings(), "");
  }
}

TEST(HealthLine, IsShortAndHoldsNothingForAShell) {
  const HealthFinding bad{.level = HealthLevel::kFail,
                          .reason = std::string(200, 'x'),
                          .nic = "a'$(id)`id`;\"\\\n\xff*"};
  const std::string line = health_line({{bad, bad}});
  EXPECT_EQ(line.size(), 80U);
  EXPECT_THAT(line, testing::MatchesRegex("FAIL a___id__id_______: x+, and 1 more\n"));
}

TEST_F(HealthOfHost, SymbolErrorsAreBitsAndFailOnlyWhenTheyRecur) {
  traffic_["rx_pcs_symbol_err_phy"] = 0;
  start_busy();
  run_traffic(1, {{"rx_pcs_symbol_err_phy", 100'000}});
  run_traffic(50);
  EXPECT_EQ(findings(), "physical_errors warn node") << "one burst";
  run_traffic(75, {{"rx_pcs_symbol_err_phy", 100}});
  EXPECT_EQ(findings(), "physical_errors fail node") << "however busy the port";
  run_traffic(150, {{"rx_pcs_symbol_err_phy", 1}, {"rx_packets_phy", 0}});
  EXPECT_EQ(findings(), "physical_errors warn node") << "however idle";
}

TEST_F(HealthOfHost, UnderGlobalPauseTheWholePortIsJudged) {
  traffic_ = {{"tx_global_pause_duration", 0},
              {"tx_pause_storm_error_events", 0},
              {"rx_prio0_discards", 0}};
  start_busy("pfc: off, global_pause: on");
  EXPECT_EQ(findings(), "");
  run_traffic(75, {{"tx_global_pause_duration", 900'000},
                   {"tx_pause_storm_error_events", 1},
                   {"rx_prio0_discards", 1}});
  EXPECT_EQ(findings(), "pause_storm fail node; pause_tx fail node; discards warn unknown");
}

TEST_F(HealthOfHost, DriftThatIsOnlyObservedAndWhatADriverCannotShowAreWarnings) {
  start("mode: observe\n" + profile());
  EXPECT_EQ(findings(), "settings warn node; settings warn node");
  kernel_.plug("eth3", "ionic");
  reload(profile());
  EXPECT_THAT(line(), testing::MatchesRegex("WARN eth3: unsupported: [a-z_]+"));
}

TEST_F(HealthOfHost, TheLineHasTheCauseAndNotTheLossThatFollowsFromIt) {
  start_busy();
  run_traffic(
      75,
      {{"tx_prio5_bytes", 0}, {"tx_prio0_bytes", 10'000'000'000}, {"hw:packet_seq_err", 30'000}});
  EXPECT_EQ(findings(), "wrong_priority warn node; loss warn unknown");
}

TEST_F(HealthOfHost, TheLossOfAVfCountsAndWhatCannotBeSeenIsNotAvailable) {
  const FakePort& vf = kernel_.plug("vf1", "mlx5_core", &eth1_);
  const std::string counter =
      vf.function.path + "/infiniband/rdma_vf1/ports/1/hw_counters/out_of_sequence";
  kernel_.files[counter] = "0";
  kernel_.files[eth1_.function.path + "/virtfn0"] = "";
  start_busy();
  const auto is_checked = [&] { return health().ports[0].checked.contains(HealthCheck::kLoss); };
  EXPECT_TRUE(is_checked());
  kernel_.files[counter] = "1000000";
  run_traffic(45);
  EXPECT_THAT(line(), testing::StartsWith("WARN eth1: loss: "));
  run_traffic(75, {{"hw:rx_write_requests", 0}});
  EXPECT_FALSE(is_checked()) << "DevX queue pairs carry all of the traffic";
  kernel_.files[eth1_.function.path + "/virtfn1"] = "";
  run_traffic(75);
  EXPECT_FALSE(is_checked()) << "a VF is in a virtual machine";
}

TEST_F(HealthOfHost, TheEntryThatEndsAFindingHasItsRealTimesItsPeakAndItsVictims) {
  start_busy();
  kernel_.files["/proc/812/comm"] = "python3\n";
  eth1_.users.insert(kJob);
  const Time began = kernel_.now();
  run_traffic(40, {{"hw:out_of_sequence", 300}});
  run_traffic(40, {{"hw:out_of_sequence", 3000}});
  start_without_waiting(profile());
  run_traffic(80, {{"hw:out_of_sequence", 300}});
  const Time ended = kernel_.now();
  run_traffic(30);
  eth1_.users = {{.pid = 999}};
  const Episode episode = health().findings.at(0).episode;
  EXPECT_LE(std::chrono::abs(episode.began - began), kDefaultCheckInterval);
  EXPECT_LE(std::chrono::abs(episode.ended - ended), kDefaultCheckInterval);
  run_traffic(60);
  EXPECT_THAT(log_.str(),
              testing::ContainsRegex(
                  "health: ended: eth1: loss: 1 in 1000 packets out of sequence at its worst; from "
                  "[-0-9T:]+Z to [-0-9T:]+Z, used by python3 .pid 812. on rdma_eth1\n"));
}

}  // namespace
}  // namespace rdma_qos
