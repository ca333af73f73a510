// --once NIC...
#include "engine_test.hpp"
#include "rdma_qos/host/selection.hpp"

namespace rdma_qos {
namespace {

class NamedPorts : public EngineTest {
 protected:
  Report once_on(const std::string& name, const std::string& yaml) {
    return pass(yaml, {.write = true, .only = {selector_for(name)}});
  }

  FakePort& first_ = kernel_.plug("eth1");
  FakePort& second_ = kernel_.plug("eth2");
};

TEST_F(NamedPorts, OnlyThatPortAndItsVfsAreWritten) {
  const FakePort& own_vf = kernel_.plug("vf1", "mlx5_core", &first_);
  const FakePort& other_vf = kernel_.plug("vf2", "mlx5_core", &second_);
  EXPECT_EQ(verdict_of(once_on("eth1", "tcp_ecn: true\n" + profile_with())), Verdict::kInSync);
  EXPECT_TRUE(is_lossless(first_));
  EXPECT_EQ(tos_of(own_vf), "160");
  EXPECT_EQ(second_.writes + other_vf.writes, 0);
  EXPECT_EQ(tos_of(second_), "0");
  EXPECT_EQ(kernel_.files["/proc/sys/net/ipv4/tcp_ecn"], "2");
}

TEST_F(NamedPorts, ALagKeepsItsClassUntilItsOtherMemberIsNamed) {
  kernel_.make_lag("bond0", first_, second_);
  pass(profile_with(), {.write = true});
  const int writes = second_.writes;
  once_on("eth1", profile_with("rdma: {priority: 3}"));
  EXPECT_EQ(second_.writes, writes);
  EXPECT_TRUE(carries_without_loss(first_, first_));
  EXPECT_TRUE(carries_without_loss(second_, first_));
  EXPECT_EQ(verdict_of(once_on("bond0", profile_with("rdma: {priority: 3}"))), Verdict::kInSync);
  EXPECT_EQ(tos_of(first_), "96");
}

TEST_F(NamedPorts, EachNameMustStandForAPortOfAGroup) {
  kernel_.plug("eth3");
  const HostSnapshot host = value_or_throw(scan_host(kernel_, loaded(profile_with())));
  const auto faults = [&](const std::string& names) {
    return faults_in_names(transformed(split(names, " "), selector_for), host);
  };
  EXPECT_EQ(faults("eth1 gpu eth* " + second_.rdma.name + " " + second_.function.pci), "");
  EXPECT_EQ(faults("eth1 eht2 eth3"),
            "eht2 matches no RoCE port, and eth3 is in no group of the profile");
}

}  // namespace
}  // namespace rdma_qos
