#include <gtest/gtest.h>

#include "commands/watch/output.hpp"
#include "rdma_qos/counters/rates.hpp"
#include "rdma_qos/counters/read.hpp"

namespace rdma_qos {
namespace {

std::optional<Rates> rates_of(const Statistics& before, const Statistics& after) {
  return rates_between({ethernet_counters_in(before)}, {ethernet_counters_in(after)},
                       std::chrono::seconds(2), Priority(3));
}

Rates rates_from_zero(const Statistics& after) {
  Statistics before = after;
  for (auto& [name, value] : before) {
    value = 0;
  }
  return rates_of(before, after).value();
}

TEST(PortRates, BroadcomsPrioritiesShareAQueueThatCountsOnce) {
  const Rates rates = rates_from_zero({{"rx_bytes_cos0", 1000},
                                       {"rx_bytes_cos4", 10},
                                       {"rx_bytes_pri0", 10},
                                       {"rx_bytes_pri1", 10},
                                       {"rx_bytes_pri3", 1000},
                                       {"rx_discard_packets_cos4", 6},
                                       {"tx_pfc_ena_frames_pri3", 4},
                                       {"tx_pause_frames", 2}});
  EXPECT_EQ(rates.lossless_bits.received, 4000);
  EXPECT_EQ(rates.other_bits.received, 40);
  EXPECT_EQ(rates.discards, 3);
  EXPECT_EQ(rates.pauses.sent, 3);
}

TEST(PortRates, IntelCountsBytesOnlyForTheWholePort) {
  const Rates rates = rates_from_zero(
      {{"tx_bytes.nic", 1000}, {"rx_priority_3_xoff.nic", 8}, {"rx_dropped.nic", 2}});
  EXPECT_EQ(rates.all_bits.sent, 4000);
  EXPECT_EQ(rates.lossless_bits.sent, std::nullopt);
  EXPECT_EQ(rates.other_bits.sent, std::nullopt);
  EXPECT_EQ(rates.pauses.received, 4);
  EXPECT_EQ(rates.discards, 1);
}

TEST(PortRates, APauseCounterThatAppearsIsNoBurst) {
  const Rates rates =
      rates_of({{"rx_prio3_pause", 5}, {"rx_prio3_bytes", 0}},
               {{"rx_prio3_pause", 5}, {"rx_prio4_pause", 900000}, {"rx_prio3_bytes", 1}})
          .value();
  EXPECT_EQ(rates.pauses.received, 0);
  EXPECT_EQ(rates.lossless_bits.received, 4);
}

TEST(PortRates, ACounterThatWentBackVoidsTheSample) {
  EXPECT_FALSE(rates_of({{"rx_prio3_bytes", 9}, {"tx_prio3_bytes", 1}},
                        {{"rx_prio3_bytes", 2}, {"tx_prio3_bytes", 2}}));
}

}  // namespace
}  // namespace rdma_qos
