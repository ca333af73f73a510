#include "support/examined_host.hpp"

namespace lab {
namespace {

using DoctorAdapters = ExaminedHost;

TEST_F(DoctorAdapters, ABondMustStayOnOneAdapter) {
  const std::string& first = eth1_.address();
  Nic(first.substr(0, first.size() - 1) + "1").control("plug mlx5 vendor=1 netdev=eth3");
  must("ip link add bond7 up type bond mode active-backup miimon 100");
  const auto enslave = [](const std::string& port) {
    must("ip address flush dev " + port);
    must("ip link set " + port + " down");
    must("ip link set " + port + " master bond7");
  };
  enslave("eth1");
  enslave("eth3");
  must("ip address add 10.1.0.1/24 dev bond7");
  configure("", "bond7");
  wait_for_link_local("bond7");
  EXPECT_TRUE(eventually([] { return Examined().is_healthy(); }));
  enslave("eth2");
  EXPECT_TRUE(Examined().finds("warning bond_across_adapters bond7:", eth2_.address()));
}

TEST_F(DoctorAdapters, AnOlderConnectXIsAdviceAndItsVersionIsNotCompared) {
  plug("mlx4 netdev=old1 netdev2=old2 firmware_version=2.42");
  write_profile("groups: {gpu: {nics: [eth1, old1], rdma: {priority: 5}}}");
  EXPECT_FALSE(contains(qosd("--doctor").out, "Scale"));
  install_storage_scale();
  const Examined doctor;
  EXPECT_TRUE(doctor.finds("advice adapter_generation old1:", "ConnectX-3 Pro"));
  EXPECT_FALSE(doctor.finds("advice adapter_generation eth1:"));
  EXPECT_TRUE(doctor.finds("advice mixed_adapters gpu:", "2.42"));
  EXPECT_TRUE(doctor.passes("versions"));
}

TEST_F(DoctorAdapters, OmniPathMattersOnlyBesideMellanox) {
  plug("generic netdev=other");
  add_pci_device("0x8086", "0x24f0", "0x020800");
  EXPECT_TRUE(Examined().passes("omni_path"));
  install_storage_scale();
  EXPECT_TRUE(Examined().finds("warning omni_path 0000:af:00.0:"));
  write_profile("groups: {gpu: {nics: other, rdma: {priority: 5}}}");
  EXPECT_TRUE(Examined().passes("omni_path"));
}

TEST_F(DoctorAdapters, VersionsArePrintedEscapedAndComparedWithinAGroup) {
  eth2_.control("set firmware_version=22.41\x1b[2J");
  const Examined doctor;
  EXPECT_TRUE(doctor.finds("warning versions gpu:", "firmware 0.0.0 on eth1"));
  EXPECT_EQ(doctor.device("eth1", "firmware_version"), "0.0.0 (model)");
  EXPECT_EQ(doctor.device("eth1", "driver_version") + "\n",
            read_file("/proc/sys/kernel/osrelease"));
  const std::string text = qosd("--doctor").out;
  EXPECT_TRUE(contains(text, "22.41\\x1b[2J (model)"));
  EXPECT_FALSE(contains(text + doctor.outcome.out, "\x1b"));

  write_profile(
      "groups: {one: {nics: eth1, rdma: {priority: 5}}, two: {nics: eth2, rdma: {priority: 5}}}");
  EXPECT_TRUE(Examined().passes("versions"));
}

}  // namespace
}  // namespace lab
