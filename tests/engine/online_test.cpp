#include "rdma_qos/reconcile/online.hpp"

#include "engine_test.hpp"
#include "rdma_qos/health/files.hpp"

namespace rdma_qos {
namespace {

class Online : public EngineTest {
 protected:
  Online() { kernel_.address_table[port_.state.link.index].has_routable_ipv6 = true; }

  /// In whole seconds.
  long time_to_online(const std::string& yaml) {
    const Time began = kernel_.now();
    EXPECT_TRUE(wait_until_online(kernel_, loaded(yaml), folder_.path("run")));
    return (kernel_.now() - began) / 1s;
  }

  void apply() {
    pass(profile_with(), {.write = true});
    kernel_.sleep(FakeKernel::kBounce);
  }

  void set_gid(unsigned index) {
    const std::string port = port_.function.path + "/infiniband/rdma_eth1/ports/1/";
    kernel_.remove_files(port + "gid");
    for (unsigned slot = 0; slot < 16; ++slot) {
      kernel_.files[fmt::format("{}gid_attrs/types/{}", port, slot)] = FakeKernel::kEmptySlot;
    }
    kernel_.files[fmt::format("{}gids/{}", port, index)] = "::ffff:c000:0201";
    kernel_.files[fmt::format("{}gid_attrs/types/{}", port, index)] = "RoCE v2\n";
    kernel_.files[fmt::format("{}gid_attrs/ndevs/{}", port, index)] = "eth1\n";
  }

  std::vector<HealthFinding> findings() {
    kernel_.events.dcb_interfaces.insert("eth1");
    run_for(6s);
    return load_health_status(folder_.path("run")).value().health.findings;
  }

  FakePort& port_ = kernel_.plug("eth1");
};

TEST_F(Online, AHostThatIsRightWaitsForNothing) {
  apply();
  EXPECT_EQ(time_to_online(profile_with()), 0);
}

TEST_F(Online, BothWaitsLastUntilALinkThatWeDroppedIsBack) {
  pass(profile_with(), {.write = true});
  time_to_online(profile_with());
  EXPECT_TRUE(port_.state.has_carrier);

  const std::string edited = profile_with("pfc: [3, 5]");
  pass(edited, {.write = true});
  const EngineOptions wait{.deadline = kernel_.now() + 2min, .until_in_sync = true};
  EXPECT_EQ(verdict_of(pass(edited, wait)), Verdict::kInSync);
  EXPECT_TRUE(port_.state.has_carrier);
}

TEST_F(Online, ALinkThatNeverComesBackFailsTheWaitAndDelaysTheBootForAMinute) {
  pass(profile_with(), {.write = true});
  kernel_.carrier_returns.clear();
  EXPECT_EQ(time_to_online(profile_with()), 60);
  EXPECT_EQ(
      verdict_of(pass(profile_with(), {.deadline = kernel_.now() + 5s, .until_in_sync = true})),
      Verdict::kWrong);
}

TEST_F(Online, ALinkIsBackOnlyWithItsAddress) {
  set_gid(3);
  apply();
  set_gid(99);
  const Time returns = kernel_.now() + 12s;
  kernel_.on_scan = [&] { set_gid(kernel_.now() >= returns ? 3 : 99); };
  EXPECT_EQ(time_to_online(profile_with()), 12);
}

TEST_F(Online, AMovedGidIsNoticedThoughTheAddressesCouldNotBeListedAtTheBounce) {
  set_gid(3);
  kernel_.addresses_fail = true;
  start(profile_with());
  kernel_.addresses_fail = false;
  set_gid(4);
  ASSERT_EQ(findings().size(), 1U);
  EXPECT_THAT(findings()[0].reason, testing::HasSubstr("moved from index 3 to 4"));
}

TEST_F(Online, WhatMayNeverComeIsWaitedForTenSeconds) {
  apply();
  const AddressTable addresses = std::exchange(kernel_.address_table, {});
  EXPECT_EQ(time_to_online(profile_with()), 10) << "the first address of a link that we bounced";
  kernel_.address_table = addresses;
  EXPECT_EQ(time_to_online("groups: {gpu: {nics: [eth1, eth7], rdma: {priority: 5}}}"), 10);
  kernel_.plug("eth2").has_rdma = false;
  EXPECT_EQ(time_to_online(profile_with()), 10);
  EXPECT_EQ(time_to_online(profile_with("exclude: eth2")), 0);
  EXPECT_EQ(time_to_online(profile_with("expect_nics: 1")), 0);
}

TEST_F(Online, ACardThatIsBeingProbedIsWaitedForWhileUdevIsAtIt) {
  apply();
  kernel_.files["/sys/bus/pci/devices/0000:09:00.0/class"] = "0x020000\n";
  const Time probed = kernel_.now() + 25s;
  kernel_.on_scan = [&] { kernel_.set_udev(kernel_.now() < probed); };
  EXPECT_EQ(time_to_online(profile_with()), 25);
}

TEST_F(Online, NeitherAHeldChangeNorAnObserverDelaysIt) {
  EXPECT_EQ(time_to_online("mode: observe\n" + profile_with()), 0);
  apply();
  port_.users.insert(kJob);
  const std::string edited = profile_with("pfc: [3, 5]");
  pass(edited, {.write = true});
  EXPECT_EQ(time_to_online(edited), 0);
}

TEST_F(Online, AGidThatOurBounceHasMovedIsAWarningUntilItIsBackOrAccepted) {
  set_gid(3);
  start(profile_with());
  EXPECT_THAT(findings(), testing::IsEmpty());
  set_gid(4);
  ASSERT_EQ(findings().size(), 1U);
  EXPECT_EQ(findings()[0].level, HealthLevel::kWarn);
  EXPECT_EQ(logged("the GID of 192.0.2.1 on eth1 moved from index 3 to 4: once nothing uses"), 1);
  set_gid(3);
  EXPECT_THAT(findings(), testing::IsEmpty());
  set_gid(4);
  reload(profile_with());
  EXPECT_THAT(findings(), testing::IsEmpty());
}

}  // namespace
}  // namespace rdma_qos
