// The doctor's check of the loss counters.
#include "support/example_host.hpp"

namespace lab {
namespace {

class DoctorLoss : public LabTest {
 protected:
  // The check's findings, as compact JSON.
  static std::string loss_findings() {
    write_profile(gpu_profile());
    std::string found;
    for (const std::string& finding :
         split(Report(qosd("--doctor --json").out).top("findings"), '{')) {
      if (contains(finding, R"("check":"loss")")) {
        found += finding;
      }
    }
    return found;
  }

  static Nic plug_busy_port() {
    return plug(
        "mlx5 netdev=eth1 rdma=mlx5_0 port_rcv_packets=5000000000 port_xmit_packets=2000000");
  }
};

TEST_F(DoctorLoss, OutOfSequenceBeyondOneIn100000) {
  const Nic port = plug_busy_port();
  port.control("set out_of_sequence=50000");
  EXPECT_EQ(loss_findings(), "");
  port.control("set out_of_sequence=50001");
  const std::string found = loss_findings();
  EXPECT_TRUE(contains(found, R"("level":"warning")"));
  EXPECT_TRUE(contains(found, "50001 out-of-sequence events in 5000000000 packets received"));
  EXPECT_TRUE(contains(found, "since the driver loaded"));
}

TEST_F(DoctorLoss, RetransmissionsOfEveryCauseAddUp) {
  const Nic port = plug_busy_port();
  port.control("set packet_seq_err=10 implied_nak_seq_err=10");
  EXPECT_EQ(loss_findings(), "");
  port.control("set local_ack_timeout_err=5");
  const std::string found = loss_findings();
  EXPECT_TRUE(contains(found, R"("level":"warning")"));
  EXPECT_TRUE(contains(found, "25 retransmissions in 2000000 packets sent"));
}

TEST_F(DoctorLoss, TooLittleTrafficIsNoWarning) {
  const Nic port = plug("mlx5 netdev=eth1 rdma=mlx5_0");
  EXPECT_EQ(loss_findings(), "");
  port.control("set local_ack_timeout_err=7 port_xmit_packets=900");
  EXPECT_TRUE(contains(loss_findings(), R"("level":"advice")"));
}

TEST_F(DoctorLoss, NoCountersIsNoWarning) {
  plug("generic netdev=eth1 rdma=acme_0");
  const std::string found = loss_findings();
  EXPECT_TRUE(contains(found, R"("level":"advice")"));
  EXPECT_TRUE(contains(found, "no counters"));
}

}  // namespace
}  // namespace lab
