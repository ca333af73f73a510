#include "support/examined_host.hpp"
#include "support/links.hpp"

namespace lab {
namespace {

using DoctorInterfaces = ExaminedHost;

TEST_F(DoctorInterfaces, EachNeedsAnIpv4AndALinkLocalAddress) {
  must("ip -4 address flush dev eth1");
  must("ip -6 address flush dev eth2");
  EXPECT_TRUE(Examined().passes("link_local_address"));
  install_storage_scale();
  const Examined doctor;
  EXPECT_TRUE(exits(doctor.outcome, 0));
  EXPECT_TRUE(doctor.finds("warning ipv4_address eth1:"));
  EXPECT_FALSE(doctor.finds("warning ipv4_address eth2:"));
  EXPECT_TRUE(doctor.finds("warning link_local_address eth2:"));
  EXPECT_FALSE(doctor.finds("warning link_local_address eth1:"));
}

TEST_F(DoctorInterfaces, ARailWithOnlyIpv6IsHealthy) {
  must("ip -4 address flush dev eth1");
  must("ip address add 2001:db8:1::1/64 dev eth1 nodad");
  EXPECT_TRUE(eventually([] { return Examined().is_healthy(); }));
  EXPECT_TRUE(Examined().passes("ipv4_address"));
  install_storage_scale();
  EXPECT_TRUE(Examined().finds("advice ipv4_address eth1:", "Storage Scale"));
}

TEST_F(DoctorInterfaces, AVlanIsJudgedInPlaceOfItsPort) {
  install_storage_scale();
  must("ip address flush dev eth1");
  must("ip link add link eth1 name eth1.7 up type vlan id 7");
  must("ip address add 10.1.0.1/24 dev eth1.7");
  wait_for_link_local("eth1.7");
  EXPECT_TRUE(Examined().is_healthy());
  write_file("/proc/sys/net/ipv6/conf/eth1.7/disable_ipv6", "1");
  EXPECT_TRUE(Examined().finds("warning disable_ipv6 eth1.7:", "conf/eth1.7/disable_ipv6=0"));
}

TEST_F(DoctorInterfaces, HostWideSysctlsAreChecked) {
  set_sysctl("net/ipv6/conf/all/disable_ipv6", "1");
  set_sysctl("net/ipv4/ip_no_pmtu_disc", "1");
  EXPECT_FALSE(contains(qosd("--doctor").out, "Scale"));
  install_storage_scale();
  const Examined doctor;
  EXPECT_TRUE(doctor.finds("warning disable_ipv6 host:", "conf.all.disable_ipv6=0"));
  EXPECT_TRUE(doctor.finds("warning disable_ipv6 host:", "conf.default.disable_ipv6=0"));
  EXPECT_TRUE(doctor.finds("warning path_mtu_discovery host:"));
}

TEST_F(DoctorInterfaces, AnAddressWithoutAGidIsAnError) {
  // Each address takes two of the model's 16 slots.
  for (int subnet = 1; subnet <= 8; ++subnet) {
    must("ip address add 10.1." + std::to_string(subnet) + ".1/24 dev eth1");
  }
  const Examined doctor;
  EXPECT_TRUE(exits(doctor.outcome, 1));
  EXPECT_TRUE(doctor.finds("error roce_v2_gid eth1:", "10.1.8.1"));
  EXPECT_FALSE(doctor.finds("error roce_v2_gid eth1:", "10.1.0.1"));
}

TEST_F(DoctorInterfaces, APortThatIsDownIsReported) {
  must("ip link set eth1 down");
  eth2_.control("set cable=0");
  const Examined doctor;
  EXPECT_TRUE(doctor.finds("error link eth1:", "it is set down"));
  // For some seconds after a write, a lost carrier may be the write's own bounce.
  EXPECT_TRUE(doctor.finds("warning link eth2:", "no carrier") ||
              doctor.finds("error link eth2:", "no carrier"));
}

TEST_F(DoctorInterfaces, MtusAreComparedAndTheRdmaMtuIsGiven) {
  configure();
  set_mtu("eth1", 4191);
  const Examined uneven;
  EXPECT_TRUE(uneven.finds("advice mtu eth1:", "RDMA MTU of 2048"));
  EXPECT_TRUE(uneven.finds("warning mtu_mismatch gpu:", "9000 on eth2 (RDMA MTU 4096)"));
  set_mtu("eth1", 4192);
  set_mtu("eth2", 4192);
  const Examined even;
  EXPECT_TRUE(even.passes("mtu"));
  EXPECT_TRUE(even.is_healthy());
}

}  // namespace
}  // namespace lab
