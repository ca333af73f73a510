// The doctor's check of the loss counters, with no daemon to ask.
#include "support/examined_host.hpp"

namespace lab {
namespace {

class DoctorLoss : public LabTest {
 protected:
  static Examined examined() {
    write_profile(gpu_profile());
    return Examined();
  }
};

TEST_F(DoctorLoss, OldLossIsNoFindingAndRetransmissionsOfEveryCauseAddUp) {
  const Nic port = plug("mlx5 netdev=eth1 port_rcv_packets=10000000 out_of_sequence=5000");
  EXPECT_TRUE(examined().passes("loss"));
  port.control(
      "set counters_run=1 out_of_sequence=90 port_xmit_packets=10000000 packet_seq_err=40 "
      "implied_nak_seq_err=40");
  EXPECT_TRUE(examined().passes("loss"));
  port.control("set local_ack_timeout_err=40");
  EXPECT_TRUE(examined().finds("warning loss eth1:", "sent again"));
}

TEST_F(DoctorLoss, NoCountersIsNoWarning) {
  plug("generic netdev=eth1 rdma=acme_0");
  EXPECT_TRUE(examined().finds("advice loss eth1:", "no counters"));
}

}  // namespace
}  // namespace lab
