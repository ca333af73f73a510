// Each model of card looks to the kernel's tools as the real one does.
#include "support/lab_test.hpp"
#include "support/soft_roce.hpp"

namespace lab {
namespace {

using LabModels = LabTest;

std::string cc_params(const Nic& nic) {
  return "/sys/kernel/debug/mlx5/" + nic.address() + "/cc_params/";
}

TEST_F(LabModels, VendorFilesAndCcParamsShareTheFirmware) {
  const Nic nic = plug("mlx5 vendor=1 netdev=eth1 rdma=mlx5_0");
  EXPECT_TRUE(exists("/sys/module/mlx_compat"));
  write_file("/sys/class/net/eth1/ecn/roce_np/cnp_dscp", "24");
  EXPECT_EQ(read_file(cc_params(nic) + "np_cnp_dscp"), "24\n");
  write_file(cc_params(nic) + "rp_ai_rate", "0x10");
  EXPECT_EQ(read_file("/sys/class/net/eth1/ecn/roce_rp/rpg_ai_rate"), "16\n");
  write_file("/sys/class/net/eth1/ecn/roce_np/cnp_dscp", "0x30");
  write_file("/sys/class/net/eth1/ecn/roce_rp/enable/3", "2");
  EXPECT_TRUE(nic.has("cnp_dscp=0 cnp_802p_prio=6 rpg_ai_rate=16 ecn_np=0xff ecn_rp=0xf7"));

  const std::string traffic_class = "/sys/class/infiniband/mlx5_0/tc/1/traffic_class";
  write_file(traffic_class, "106");
  EXPECT_EQ(read_file(traffic_class), "Global tclass=106\n");
  write_file(traffic_class, "-1");
  EXPECT_EQ(read_file(traffic_class), "");
}

TEST_F(LabModels, InboxDriverHasOnlyCcParams) {
  const Nic nic = plug("mlx5 netdev=eth1 rdma=mlx5_0");
  EXPECT_FALSE(exists("/sys/module/mlx_compat"));
  EXPECT_FALSE(exists("/sys/class/net/eth1/ecn"));
  EXPECT_FALSE(exists("/sys/class/infiniband/mlx5_0/tc"));
  write_file(cc_params(nic) + "np_cnp_prio", "3");
  EXPECT_TRUE(nic.has("cnp_802p_prio=3 cnp_dscp=48"));
}

TEST_F(LabModels, Mlx5TakesEtsBuffersAndPause) {
  const Nic nic = plug("mlx5 netdev=eth1");
  must(
      "dcb ets set dev eth1 prio-tc all:0 3:1 tc-tsa all:strict 0:ets 1:ets tc-bw all:0 0:30 1:70");
  must("dcb buffer set dev eth1 buffer-size 0:65536 1:131072");
  must("dcb buffer set dev eth1 prio-buffer 3:1");
  must("ethtool -A eth1 rx off");
  EXPECT_TRUE(nic.has("prio_tc=0,0,0,1,0,0,0,0 tc_share.1=70 rx_pause=0 tx_pause=1"));
  EXPECT_TRUE(nic.has("buffer_size.1=131072 prio_buffer.3=1"));
}

TEST_F(LabModels, VfsHaveAnRdmaDeviceAndNoDcb) {
  const Nic pf = plug("mlx5 vendor=1 netdev=eth1");
  plug_vf(pf, "netdev=eth1v0 rdma=mlx5_7");
  EXPECT_EQ(read_file("/sys/class/net/eth1/device/virtfn0/device"), "0x101e\n");
  EXPECT_TRUE(exists("/sys/class/net/eth1v0/device/physfn/net/eth1"));
  EXPECT_TRUE(exists("/sys/class/infiniband/mlx5_7/tc/1/traffic_class"));
  EXPECT_FALSE(exists("/sys/class/net/eth1v0/ecn"));
  EXPECT_NE(run("dcb pfc show dev eth1v0").status, 0);

  plug("mlx5_vf netdev=guest0");
  EXPECT_EQ(read_file("/sys/class/net/guest0/device/device"), "0x101e\n");
  EXPECT_FALSE(exists("/sys/class/net/guest0/device/physfn"));
}

TEST_F(LabModels, VfMovesIntoAPodAndLosesItsTos) {
  must("rdma system set netns exclusive");
  const Nic vf = plug_vf(plug("mlx5 vendor=1"), "netdev=vf0 rdma=mlx5_7");
  write_rdma_cm("mlx5_7", "default_roce_tos", "160");
  must("ip netns add pod");
  must("ip link set vf0 netns pod");
  must("rdma dev set mlx5_7 netns pod");
  EXPECT_FALSE(exists("/sys/class/infiniband/mlx5_7"));
  EXPECT_TRUE(vf.has("cm_tos=0"));
  const std::string verbs = "/sys/bus/pci/devices/" + vf.address() + "/infiniband_verbs/";
  EXPECT_EQ(read_file(verbs + list_directory(verbs).at(0) + "/ibdev"), "mlx5_7\n");
}

TEST_F(LabModels, InfinibandPortAndRepresentor) {
  plug("mlx5_infiniband netdev=ib0 rdma=mlx5_0");
  EXPECT_EQ(read_file("/sys/class/infiniband/mlx5_0/ports/1/link_layer"), "InfiniBand\n");
  plug("mlx5_switchdev netdev=eth1 netdev2=eth1r0");
  EXPECT_EQ(read_file("/sys/class/net/eth1/phys_port_name"), "p0\n");
  EXPECT_EQ(read_file("/sys/class/net/eth1r0/phys_port_name"), "pf0vf0\n");
  EXPECT_EQ(run("dcb pfc show dev eth1").status, 0);
  EXPECT_NE(run("dcb pfc show dev eth1r0").status, 0);
}

TEST_F(LabModels, Mlx4HasTwoPortsAndTheGenericDriverOne) {
  const Nic mlx4 = plug("mlx4 netdev=eth1 netdev2=eth2 rdma=mlx4_0");
  EXPECT_EQ(read_file("/sys/class/net/eth2/dev_port"), "1\n");
  EXPECT_TRUE(exists("/sys/bus/pci/drivers/mlx4_core/" + mlx4.address()));
  EXPECT_TRUE(contains(must("rdma link show mlx4_0/2"), "netdev eth2"));
  must("dcb pfc set dev eth2 prio-pfc 3:on");
  EXPECT_TRUE(mlx4.has("pfc=0 port2_pfc=0x08 writes=1"));

  const Nic generic = plug("generic netdev=eth3");
  must("dcb ets set dev eth3 prio-tc 3:1");
  EXPECT_TRUE(generic.has("prio_tc.3=1 writes=1"));
}

TEST_F(LabModels, LagReplacesTwoRdmaDevicesWithOne) {
  const Nic first = plug("mlx5 vendor=1 netdev=eth1 rdma=mlx5_0 up=0");
  const Nic second = plug("mlx5 vendor=1 netdev=eth2 rdma=mlx5_1 up=0");
  must("ip link add bond7 type bond mode active-backup miimon 100");
  must("ip link set eth1 master bond7");
  must("ip link set eth2 master bond7");
  first.control("lag peer=" + second.address());
  EXPECT_EQ(list_directory("/sys/class/infiniband"), std::vector<std::string>{"mlx5_bond_0"});
  EXPECT_TRUE(exists(cc_params(first)));
  EXPECT_FALSE(exists(cc_params(second)));
  EXPECT_TRUE(contains(must("rdma link"), "netdev eth1"));
  first.control("fail_over");
  EXPECT_TRUE(contains(must("rdma link"), "netdev eth2"));
  first.control("unlag");
  EXPECT_TRUE(first.has("rdma=mlx5_0"));
  EXPECT_TRUE(second.has("rdma=mlx5_1"));

  first.control("lag peer=" + second.address());
  first.control("fail_over");
  second.control("reload");
  EXPECT_TRUE(first.has("rdma=mlx5_0"));
}

TEST_F(LabModels, SoftRoceCarriesTheDefaultTos) {
  const SoftRocePair pair;
  write_rdma_cm("rxe1", "default_roce_tos", "104");
  const std::vector<CapturedPacket> packets = SoftRocePair::capture_rping();
  ASSERT_FALSE(packets.empty());
  for (const CapturedPacket& packet : packets) {
    EXPECT_EQ(packet.tos, 104) << packet.source;
  }
}

TEST_F(LabModels, UdevRenamesAPort) {
  const std::string rule = "/etc/udev/rules.d/70-test.rules";
  write_file(rule, "SUBSYSTEM==\"net\", ACTION==\"add\", KERNEL==\"new0\", NAME=\"eno1\"\n");
  must("udevadm control --reload");
  EXPECT_TRUE(plug("mlx5 netdev=new0 up=0").reaches("netdev=eno1"));
}

TEST_F(LabModels, Mlx5CountsADropOfTheWireAndNotARebuildOfItsChannels) {
  const Nic port = plug("mlx5 netdev=eth1");
  for (const char* flap : {"flap channels ms=0", "flap ms=0", "flap channels ms=0"}) {
    port.control(flap);
  }
  EXPECT_TRUE(contains(must("ethtool -S eth1"), "link_down_events_phy: 1\n"));
}

}  // namespace
}  // namespace lab
