#include "engine_test.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;

class Rival : public EngineTest {
 protected:
  /// Clears PFC 15 s after each of our bounces, as lldpad does. Its own bounces are not counted.
  void undo_for(Duration duration) {
    for (const Time end = kernel_.now() + duration; kernel_.now() < end; run_for(15s)) {
      port_.dcb.pfc.value().enabled = {};
      kernel_.events.dcb_interfaces.insert("eth1");
    }
  }

  void give_network_manager(const std::string& keys) {
    kernel_.files["/run/systemd/units/invocation:NetworkManager.service"] = "";
    kernel_.files["/etc/NetworkManager/system-connections/rack's rail"] =
        "[connection]\r\nid=rack's rail\r\ninterface-name = eth1\r\n" + keys;
  }

  Condition pfc() { return queried(profile_with(), Setting::kPfc); }

  FakePort& port_ = kernel_.plug("eth1");
};

TEST_F(Rival, LldpadCostsOneBounceAndItsEndBringsTheRepair) {
  kernel_.files["/proc/77/comm"] = "lldpad\n";
  const std::string profile = "groups: {gpu: {nics: eth1, rdma: {priority: 5}}}";
  start(profile);
  undo_for(10min);
  start(profile);
  undo_for(1h);
  EXPECT_EQ(port_.bounces.size(), 1U);
  EXPECT_EQ(pfc().status, Status::kContested);
  EXPECT_THAT(pfc().remedy, HasSubstr("lldptool -T -i eth1 -V PFC enabled=5 willing=no"));

  kernel_.remove_files("/proc/77");
  run_for(1min);
  EXPECT_TRUE(is_lossless(port_));
}

TEST_F(Rival, OneThatStrikesDuringAHarmlessRepairCostsNoSecondBounce) {
  kernel_.files["/proc/77/comm"] = "lldpad\n";
  start(profile_with());
  kernel_.after_write = [&](const Action& action) {
    if (is_a<WriteFiles>(action)) {
      port_.dcb.pfc.value().enabled = {};
    }
  };
  const std::string file = port_.ecn_directory() + "/roce_np/cnp_dscp";
  kernel_.files[file] = "10";
  kernel_.events.dcb_interfaces.insert("eth1");
  run_for(5s);
  EXPECT_EQ(kernel_.files[file], "48");
  EXPECT_EQ(port_.bounces.size(), 1U);
  EXPECT_EQ(pfc().status, Status::kContested);
}

TEST_F(Rival, ALossLongAfterOurBounceIsRepairedBesideLldpad) {
  kernel_.files["/proc/77/comm"] = "lldpad\n";
  start(profile_with());
  run_for(2min);
  undo_for(1s);
  EXPECT_TRUE(is_lossless(port_));
}

TEST_F(Rival, ARepairWithoutCarrierCountsAsTheOneBounce) {
  kernel_.files["/proc/77/comm"] = "lldpad\n";
  start(profile_with());
  run_for(2min);
  const int writes = port_.writes;
  for (int round = 0; round < 3; ++round) {
    kernel_.set_pfc(port_, {.capability = 8, .delay = 7});
    run_for(1s);
  }
  EXPECT_EQ(port_.writes, writes + 1);
}

TEST_F(Rival, NetworkManagerIsNamedWithItsFileAndAReloadTriesOnceMore) {
  give_network_manager("[ethtool]\r\npause-rx=true\r\n");
  start(profile_with());
  undo_for(10min);
  EXPECT_EQ(port_.bounces.size(), 1U);
  EXPECT_THAT(pfc().reason,
              HasSubstr("NetworkManager (/etc/NetworkManager/system-connections/rack's rail)"));
  EXPECT_THAT(pfc().remedy, HasSubstr(R"(up id 'rack'\''s rail')"));
  reload(profile_with());
  undo_for(10min);
  EXPECT_EQ(port_.bounces.size(), 2U);
}

TEST_F(Rival, AManagerWhoseFileHasNoSuchSettingIsNone) {
  give_network_manager("");
  start(profile_with());
  undo_for(1s);
  EXPECT_TRUE(is_lossless(port_));
}

TEST_F(Rival, AHarmlessRepairIsAlwaysMadeAndLimitedInRate) {
  start(profile_with());
  const std::string file = port_.ecn_directory() + "/roce_np/cnp_dscp";
  const int writes = port_.writes;
  for (int round = 0; round < 300; ++round) {
    kernel_.files[file] = "10";
    kernel_.events.dcb_interfaces.insert("eth1");
    run_for(200ms);
  }
  EXPECT_NEAR(port_.writes - writes, 34, 3) << "five at once, and then one in 2 s";
  run_for(2s);
  EXPECT_TRUE(is_lossless(port_));
  EXPECT_EQ(logged("contested") + logged("FAIL"), 0);
  EXPECT_THAT(pass(profile_with(), {}).nics.at(0).warning, HasSubstr("keeps changing cnp_dscp"));
}

TEST_F(Rival, AHarmlessRepairThatLosesARaceIsMadeAgainAndFailsTheNodeOnlyIfThatLasts) {
  start(profile_with());
  const std::string file = port_.ecn_directory() + "/roce_np/cnp_dscp";
  const auto lose = [&](int races) {
    kernel_.after_write = [&, races](const Action& /*action*/) mutable {
      kernel_.files[file] = races-- > 0 ? "10" : kernel_.files[file];
    };
    kernel_.files[file] = "10";
    kernel_.events.dcb_interfaces.insert("eth1");
    run_for(6s);
  };
  for (int round = 0; round < 10; ++round) {
    lose(round % 3);
    ASSERT_TRUE(is_lossless(port_)) << round;
  }
  EXPECT_EQ(logged("FAIL"), 0) << log_.str();
  lose(100);
  EXPECT_EQ(logged("FAIL"), 1) << log_.str();
}

}  // namespace
}  // namespace rdma_qos
