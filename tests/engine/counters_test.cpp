#include "engine_test.hpp"
#include "rdma_qos/counters/read.hpp"

namespace rdma_qos {
namespace {

using CounterFiles = EngineTest;

TEST_F(CounterFiles, CnpsAndMarksAreKnownUnderEachDriversNames) {
  const Nic nic{.rdma = RdmaPort{.device = "rdma1"}};
  for (const auto& [received, sent, marks] : std::vector<std::array<std::string, 3>>{
           {"rx_cnp_pkts", "tx_cnp_pkts", "rx_ecn_marked_pkts"},
           {"rp_cnp_handled", "np_cnp_pkts", "np_ecn_marked_roce_packets"},
           {"rx_rdma_cnp_pkts", "tx_rdma_cnp_pkts", "rx_rdma_ecn_pkts"}}) {
    const std::string directory = nic.rdma->port_path() + "/hw_counters/";
    kernel_.files = {
        {directory + received, "1"}, {directory + sent, "2"}, {directory + marks, "3"}};
    const PortCounters counters = read_port_counters(kernel_, nic);
    EXPECT_EQ(counters.rdma.cnps.received, 1U) << received;
    EXPECT_EQ(counters.rdma.cnps.sent, 2U) << sent;
    EXPECT_EQ(counters.rdma.ecn_marks, 3U) << marks;
  }
}

}  // namespace
}  // namespace rdma_qos
