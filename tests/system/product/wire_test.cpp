// The profile's DSCP is on real RoCE v2 packets.
#include "support/example_host.hpp"
#include "support/soft_roce.hpp"

namespace lab {
namespace {

using Wire = LabTest;

TEST_F(Wire, RpingCarriesTheProfilesDscp) {
  const SoftRocePair pair;
  // A veth has no DCB.
  write_profile(R"(
groups:
  gpu: {nics: [wire1, wire2], rdma: {priority: 5}, optional: [trust, dscp_map, pfc]}
)");
  start_and_settle();
  EXPECT_TRUE(exits(qosd("--query"), 0));

  const std::vector<CapturedPacket> packets = SoftRocePair::capture_rping();
  std::set<std::string> senders;
  for (const CapturedPacket& packet : packets) {
    EXPECT_EQ(packet.tos >> 2, 40);
    senders.insert(packet.source);
  }
  EXPECT_EQ(senders.size(), 2U);
}

TEST_F(Wire, TheEventsOfAVethWithSoftRoceAreHeard) {
  write_profile(kNoPeriodicCheck + R"(
groups:
  gpu: {nics: wire1, mtu: 4200, optional: [trust, dscp_map, pfc], rdma: {priority: 5}}
)");
  const Process daemon("/usr/sbin/rdma-qosd");
  ASSERT_TRUE(eventually([&] { return contains(daemon.text_so_far(), "wire1"); }));
  const SoftRocePair pair;
  const auto has_its_mtu = [] { return read_file("/sys/class/net/wire1/mtu") == "4200\n"; };
  ASSERT_TRUE(eventually(has_its_mtu));
  ASSERT_TRUE(goes_quiet());
  must("ip link set wire1 mtu 1500");
  EXPECT_TRUE(eventually(has_its_mtu));
}

}  // namespace
}  // namespace lab
