#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

#include "commands/probe/port_watch.hpp"
#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

TEST(CountersOfPriorities, ShowWhichPriorityMoved) {
  for (const auto& [quiet, busy] : {std::pair{"tx_prio0_packets", "tx_prio3_packets"},
                                    std::pair{"tx_packets_pri0", "tx_packets_pri3"}}) {
    const EthernetCounters moved = growth({ethernet_counters_in({{quiet, 9000}, {busy, 10}})},
                                          {ethernet_counters_in({{quiet, 9002}, {busy, 510}})})
                                       .counters.ethernet;
    EXPECT_EQ(moved.packets.sent, (CountersByPriority{2, std::nullopt, std::nullopt, 500}));
    EXPECT_EQ(busiest(moved.packets.sent), Priority(3));
    EXPECT_EQ(moved.packets.received, CountersByPriority{});
  }
  EXPECT_EQ(busiest(CountersByPriority{0, 0}), std::nullopt);
}

TEST(CountersOfPriorities, KnowEachVendorsPauses) {
  for (const char* name : {"rx_prio5_pause", "rx_pfc_ena_frames_pri5", "rx_priority_5_xoff.nic"}) {
    EXPECT_EQ(ethernet_counters_in({{name, 4}}).pauses.received[5], 4U) << name;
  }
}

TEST(CountersOfPriorities, KnowPollaras) {
  const Statistics statistics{{"frames_tx_pri_3", 7}, {"rx_pripause_3_1us_count", 9}};
  EXPECT_EQ(ethernet_counters_in(statistics).packets.sent[3], 7U);
  EXPECT_EQ(ethernet_counters_in(statistics).pause_microseconds.received[3], 9U);
}

TEST(CountersOfPriorities, AResetIsNotACount) {
  const EthernetCounters moved = growth({ethernet_counters_in({{"rx_prio1_packets", 9}})},
                                        {ethernet_counters_in({{"rx_prio1_packets", 2}})})
                                     .counters.ethernet;
  EXPECT_EQ(moved.packets.received[1], std::nullopt);
}

class DeviceFiles : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(::mkdtemp(root_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void put(const std::string& file, const std::string& text) const {
    const std::filesystem::path path = root_ + "/dev0/" + file;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  void count(const std::string& name, int value) const {
    put("ports/1/hw_counters/" + name, std::to_string(value) + "\n");
  }
  LossCounters loss() { return read_loss_counters(kernel_, root_ + "/dev0/ports/1"); }

  /// For a connection with ToS 0 on a port that should have DSCP 26.
  ProbeDirection watched() {
    const Member member{.nic = {.rdma = RdmaPort{.device = "dev0"}},
                        .group = "gpu",
                        .desired = {.values = {{Setting::kCmaRoceTos, Tos(104)}}}};
    return {
        .sender =
            PortWatch(kernel_, {.members = {member}}, {"dev0", {.port_num = 1}}, root_).start()};
  }

  LinuxKernel kernel_;
  std::string root_ = testing::TempDir() + "rdma-qos-XXXXXX";
};

TEST_F(DeviceFiles, BroadcomsLossCounters) {
  count("rx_pkts", 100);
  count("tx_pkts", 200);
  count("oos_drop_count", 1);
  count("seq_err_naks_rcvd", 2);
  count("to_retransmits", 4);
  EXPECT_EQ(loss(), (LossCounters{100, 1, 200, 6}));
  count("packet_seq_err", 2);
  EXPECT_EQ(loss().retransmissions, 6U) << "two names for one counter";
}

TEST_F(DeviceFiles, IntelsLossCounters) {
  count("RxUDP", 100);
  count("TxUDP", 200);
  EXPECT_EQ(loss(), (LossCounters{100, std::nullopt, 200, std::nullopt}));
  count("Rcvd Out of order packets", 1);
  count("Nak Sequence Error", 2);
  count("RTO", 4);
  EXPECT_EQ(loss(), (LossCounters{100, 1, 200, 6}));
}

TEST_F(DeviceFiles, TheOverrideBeatsTheQueuePairsClass) {
  put("tc/1/traffic_class", "");
  EXPECT_EQ(verdict_of(watched()), Verdict::kWrong);
  put("tc/1/traffic_class", "Global tclass=106\n");
  EXPECT_EQ(verdict_of(watched()), Verdict::kInSync);
  EXPECT_TRUE(watched().sender.forced);
  put("tc/1/traffic_class", "dst_ip=192.0.2.0/24,tclass=96\n");
  EXPECT_EQ(watched().sender.unjudged, Unjudged::kOverrideUnknown);
}

TEST_F(DeviceFiles, RoceV1HasNoDscp) {
  put("ports/1/gid_attrs/types/0", "IB/RoCE v1\n");
  EXPECT_EQ(watched().sender.unjudged, Unjudged::kRoceV1);
}

}  // namespace
}  // namespace rdma_qos
