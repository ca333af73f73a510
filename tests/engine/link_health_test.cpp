#include "health_test.hpp"

namespace rdma_qos {
namespace {

class LinkHealth : public HealthOfHost {
 protected:
  void drop_three_times(Duration each, std::uint64_t counted) {
    for (int drop = 0; drop < 3; ++drop) {
      if (eth2_.statistics.contains("link_down_events_phy")) {
        eth2_.statistics["link_down_events_phy"] += counted;
      }
      kernel_.set_carrier(eth2_, false);
      run_for(each);
      kernel_.set_carrier(eth2_, true);
      run_for(25s);
    }
  }

  void set_link(const std::string& directory, const std::string& which, const std::string& speed,
                int lanes) {
    kernel_.files[fmt::format("{}/{}_link_speed", directory, which)] = speed + " GT/s PCIe\n";
    kernel_.files[fmt::format("{}/{}_link_width", directory, which)] = std::to_string(lanes);
  }

  /// Puts eth1, of 400G, under a switch, where every end of a link has 32 GT/s x16.
  void build_pcie_tree() {
    eth1_.function.path = eth1_.rdma.function.path = upstream_ + "/down/card";
    eth1_.speed = {400'000'000};
    eth2_.function.driver = "acme";
    kernel_.reload_driver(eth1_);
    for (const std::string& device : {root_, upstream_, upstream_ + "/down", eth1_.function.path}) {
      set_link(device, "current", "32.0", 16);
      set_link(device, "max", "32.0", 16);
    }
  }

  std::string next_line() {
    run_for(25s);
    return line();
  }

  void move_to_pod(FakePort& port) {
    kernel_.files["/sys/bus/pci/devices/" + port.function.pci + "/net"] = "";
    port.has_link = false;
    kernel_.events.removed_links.push_back(port.state.link);
  }

  const std::string root_ = "/sys/devices/pci0/root";
  const std::string upstream_ = root_ + "/0000:40:00.0";
};

TEST_F(LinkHealth, NoCarrierFailsOnceItLasts) {
  start("check_interval: 1h\n" + profile());
  kernel_.set_carrier(eth2_, false);
  run_for(200ms);
  EXPECT_EQ(line(), "WARN eth2: no carrier");
  run_for(3s);
  EXPECT_EQ(line(), "FAIL eth2: no carrier");
}

TEST_F(LinkHealth, OnlyDropsOfTheWireAreAFlap) {
  eth2_.statistics["link_down_events_phy"] = 7;
  start(profile());
  drop_three_times(4s, 0);
  EXPECT_EQ(findings(), "") << "the driver rebuilt its channels";
  drop_three_times(200ms, 1);
  EXPECT_EQ(line(), "FAIL eth2: flapping: 3 link drops within an hour");
  run_for(61min);
  EXPECT_EQ(findings(), "");
}

TEST_F(LinkHealth, WithoutSuchACounterOnlyDropsThatLastAre) {
  start(profile());
  drop_three_times(1s, 0);
  for (int round = 0; round < 3; ++round) {
    for (const bool is_up : {false, true}) {
      eth2_.state.is_up = is_up;
      kernel_.set_carrier(eth2_, is_up);
      run_for(10s);
    }
  }
  EXPECT_EQ(findings(), "");
  drop_three_times(4s, 0);
  EXPECT_EQ(findings(), "link fail node");
}

TEST_F(LinkHealth, AnotherCardWithTheSameChipMayBeSlower) {
  eth2_.speed = {25'000'000};
  kernel_.files[eth2_.function.path + "/subsystem_device"] = "0x0022";
  start(profile());
  EXPECT_EQ(findings(), "");
}

TEST_F(LinkHealth, ANarrowSlotFailsBesideAWideOneOfTheSameModel) {
  kernel_.files[eth1_.function.path + "/current_link_width"] = "16";
  kernel_.files[eth2_.function.path + "/current_link_width"] = "8";
  kernel_.files[kernel_.plug("eth3", "acme").function.path + "/current_link_width"] = "4";
  start(profile());
  EXPECT_EQ(line(), "FAIL eth2: PCIe x8, its group has x16");
}

TEST_F(LinkHealth, EachPcieLinkIsJudgedByItsOwnEndsAndThePortsRate) {
  build_pcie_tree();
  start(profile());
  set_link(eth1_.function.path, "max", "64.0", 16);
  EXPECT_THAT(next_line(), testing::StartsWith("OK")) << "a card that is faster than its tree";
  set_link(eth1_.function.path, "current", "16.0", 16);
  EXPECT_EQ(next_line(), "FAIL eth1: PCIe 16 GT/s x16, should be 32 GT/s x16");
  set_link(eth1_.function.path, "current", "32.0", 16);
  set_link(upstream_, "current", "32.0", 8);
  EXPECT_EQ(next_line(), "FAIL eth1: PCIe 32 GT/s x8 at 0000:40:00.0, should be 32 GT/s x16");

  eth1_.speed = {100'000'000};
  start(profile());
  EXPECT_EQ(findings(), "pcie warn node") << "it still carries the port";
  kernel_.files["/proc/cpuinfo"] = "flags: fpu hypervisor\n";
  start(profile());
  EXPECT_EQ(findings(), "") << "a hypervisor's bridges";
}

TEST_F(LinkHealth, ALostRdmaDeviceFailsOnceADriverHasHadItsTime) {
  start("check_interval: 1h\ngroups: {gpu: {nics: [eth1, eth2], rdma: {priority: 5}}}");
  eth2_.has_rdma = false;
  kernel_.events.reset_functions.insert(eth2_.function.path);
  EXPECT_THAT(next_line(), testing::StartsWith("WARN eth2: it has no RDMA device"));
  EXPECT_THAT(next_line(), testing::StartsWith("FAIL eth2: it has no RDMA device"));
}

TEST_F(LinkHealth, APortNeedsAnAddressIfItsGroupHasThemAndThatAGid) {
  const std::string port = eth1_.function.path + "/infiniband/rdma_eth1/ports/1/";
  kernel_.files[port + "gid_attrs/types/0"] = FakeKernel::kEmptySlot;
  start(profile());
  EXPECT_EQ(findings(), "") << "a fabric of link-local addresses";
  kernel_.address_table[eth2_.state.link.index].has_routable_ipv6 = true;
  EXPECT_EQ(next_line(), "WARN eth1: it has no address");
  kernel_.address_table[eth1_.state.link.index].has_routable_ipv6 = true;
  EXPECT_EQ(next_line(), "FAIL eth1: its address has no RoCE v2 GID");

  for (int slot = 0; slot < 20; ++slot) {
    kernel_.files[port + "gid_attrs/types/" + std::to_string(slot)] = FakeKernel::kEmptySlot;
  }
  kernel_.files[port + "gids/20"] = "2001:0db8:0000:0000:0000:0000:0000:0001";
  kernel_.files[port + "gid_attrs/types/20"] = "RoCE v2";
  EXPECT_THAT(next_line(), testing::StartsWith("OK")) << "a GID after many empty slots";
}

TEST_F(LinkHealth, AMemberOutsideTheActiveAggregatorIsAWarning) {
  kernel_.make_bond("bond0", {&eth1_, &eth2_});
  kernel_.files["/sys/class/net/bond0/bonding/ad_aggregator"] = "1";
  kernel_.files[eth1_.function.path + "/net/eth1/bonding_slave/ad_aggregator_id"] = "1";
  kernel_.files[eth2_.function.path + "/net/eth2/bonding_slave/ad_aggregator_id"] = "2";
  start(profile());
  EXPECT_EQ(next_line(), "WARN eth2: it is outside the active LACP aggregator of bond0");
}

TEST_F(LinkHealth, AnUnusedVfMayBeDown) {
  FakePort& vf = kernel_.plug("vf1", "mlx5_core", &eth1_);
  vf.state.is_up = vf.state.has_carrier = false;
  start("groups: {gpu: {nics: all, rdma: {priority: 5}}, pods: {nics: vf1, rdma: {priority: 5}}}");
  EXPECT_EQ(findings(), "");
  move_to_pod(vf);
  EXPECT_THAT(next_line(), testing::StartsWith("OK"));
}

TEST_F(LinkHealth, APortInAPodHasNotVanishedHoweverItIsSelected) {
  for (const bool takes_rdma_device : {false, true}) {
    for (const char* nics :
         {"[eth1, eth2]", "all, expect_nics: 2", "'eth*'", "eth2", "'0000:02:00.0'"}) {
      eth2_.has_link = eth2_.has_rdma = true;
      const std::string yaml =
          fmt::format("groups: {{gpu: {{nics: {}, rdma: {{priority: 5}}}}}}", nics);
      start(yaml);
      move_to_pod(eth2_);
      eth2_.has_rdma = !takes_rdma_device;
      EXPECT_THAT(next_line(), testing::StartsWith("OK")) << nics;
      start(yaml);
      EXPECT_THAT(next_line(), testing::StartsWith("OK")) << nics;
    }
  }
}

TEST_F(LinkHealth, TheMetricsSayWhatThePortIs) {
  count({}, 0);
  start("metrics_file: " + folder_.path("m.prom") + "\n" + profile());
  run_for(25s);
  const std::string text = value_or_throw(read_file(folder_.path("m.prom")));
  for (const char* part :
       {R"(driver_version="6.1",firmware_version="28.39")",
        R"(port_mtu_bytes{interface="eth1",group="gpu"} 1500)",
        R"(port_speed_bytes{interface="eth1",group="gpu"} 12500000000)",
        R"(out_of_sequence_total{interface="eth1",rdma_device="rdma_eth1",port="1"})"}) {
    EXPECT_THAT(text, testing::HasSubstr(part));
  }
}

}  // namespace
}  // namespace rdma_qos
