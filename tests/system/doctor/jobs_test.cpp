// What stands between a job and ports that are right.
#include "support/examined_host.hpp"

namespace lab {
namespace {

class DoctorJobs : public ExaminedHost {
 protected:
  // With a daemon's window to go by, the doctor does not wait for counters.
  void SetUp() override {
    ExaminedHost::SetUp();
    write_profile(
        "check_interval: 2s\ngroups: {gpu: {nics: [eth1, eth2], mtu: 9000, rdma: {priority: 5}}}");
    unit::start();
  }

  static Examined with(const std::vector<std::string>& variables) {
    return Examined({.environment = variables});
  }
};

TEST_F(DoctorJobs, NcclsGidIndexAndDeviceList) {
  EXPECT_TRUE(with({"NCCL_IB_GID_INDEX=3", "NCCL_IB_HCA=mlx5"}).is_healthy());
  for (const auto& [index, words] :
       {std::pair{"1", "link-local"}, {"2", "RoCE v1"}, {"9", "empty"}, {"999", "past the end"}}) {
    const Examined doctor =
        with({std::string("NCCL_IB_GID_INDEX=") + index, "NCCL_IB_HCA=^=mlx5_1:1"});
    EXPECT_TRUE(doctor.finds("warning nccl_gid_index eth1:", words));
    EXPECT_TRUE(doctor.finds("warning nccl_gid_index eth1:", "today 3 would do"));
    EXPECT_FALSE(doctor.finds("warning nccl_gid_index eth2:"));
  }
  for (const std::string list : {"rdma0,rdma1", "=mlx5", "mlx5_0:2", "^mlx5"}) {
    EXPECT_TRUE(
        with({"NCCL_IB_HCA=" + list}).finds("warning nccl_hca", "none of mlx5_0:1, mlx5_1:1"));
  }
}

TEST_F(DoctorJobs, EachLibrarysGidIndexOnThePortsOfItsOwnList) {
  const Examined doctor = with({"UCX_IB_GID_INDEX=1", "UCX_NET_DEVICES=mlx5_0:1",
                                "NVSHMEM_IB_GID_INDEX=9", "NVSHMEM_HCA_PE_MAPPING=mlx5_1:1:2"});
  EXPECT_TRUE(doctor.finds("warning ucx_gid_index eth1:", "link-local"));
  EXPECT_FALSE(doctor.finds("warning ucx_gid_index eth2:"));
  EXPECT_TRUE(doctor.finds("warning nvshmem_gid_index eth2:", "empty"));
  EXPECT_FALSE(doctor.finds("warning nvshmem_gid_index eth1:"));
  EXPECT_TRUE(doctor.finds("advice application_class host: UCX is left to choose"));
  EXPECT_TRUE(doctor.finds("advice application_class host: NVSHMEM has other variables"));
  EXPECT_TRUE(with({"UCX_IB_GID_INDEX=auto", "UCX_NET_DEVICES=all", "NVSHMEM_IB_GID_INDEX=-1"})
                  .is_healthy());
}

TEST_F(DoctorJobs, DeviceListsThatArePartlyRight) {
  plug("mlx5 vendor=1 netdev=eth10 rdma=mlx5_10");
  plug("mlx5 vendor=1 netdev=eth11 rdma=mlx5_11 cable=0");
  plug("mlx5_infiniband rdma=mlx5_12");
  EXPECT_TRUE(with({"NCCL_IB_HCA=^mlx5_10,mlx5_7", "UCX_NET_DEVICES=mlx5_0:1,mlx5_12:1,eth10",
                    "NVSHMEM_HCA_LIST=mlx5_0,mlx5_1:1", "NVSHMEM_HCA_PE_MAPPING=unread:1:1"})
                  .is_healthy());

  const Examined lossy = with({"NCCL_IB_HCA=mlx5_0,mlx5_1", "UCX_NET_DEVICES=mlx5_0:1,mlx5_10:1",
                               "NVSHMEM_HCA_LIST=^mlx5_1"});
  const Examined absent = with({"NCCL_IB_HCA==mlx5_0,mlx5_5", "UCX_NET_DEVICES=mlx5_0:1,mlx5_5:1",
                                "NVSHMEM_HCA_PE_MAPPING=mlx5_0:1:2,mlx5_5:1:2"});
  const Examined none = with({"NCCL_IB_HCA=rdma", "UCX_NET_DEVICES=eth1", "NVSHMEM_HCA_LIST=mlx5"});
  for (const std::string library : {"nccl", "ucx", "nvshmem"}) {
    const std::string finding = "warning " + library + "_hca environment:";
    EXPECT_TRUE(lossy.finds(finding, "selects mlx5_10 (eth10), which no group manages"));
    EXPECT_TRUE(absent.finds(finding, "names mlx5_5"));
    EXPECT_TRUE(none.finds(finding, "matches none of"));
  }
}

TEST_F(DoctorJobs, TheLaunchersMemlockLimit) {
  must("cp /bin/sleep /run/slurmd");
  const Process launcher("/run/slurmd 100");
  must("prlimit --memlock=65536 --pid " + std::to_string(launcher.pid()));
  EXPECT_TRUE(Examined().finds("warning memlock slurmd:", "64 KiB"));
  must("prlimit --memlock=unlimited --pid " + std::to_string(launcher.pid()));
  EXPECT_FALSE(Examined().finds("warning memlock"));
}

TEST_F(DoctorJobs, ARoutedRailNeedsItsOwnGateway) {
  must("ip address add 172.16.0.1/31 dev eth1");
  must("ip address add 172.17.0.1/31 dev eth2");
  EXPECT_TRUE(Examined().passes("rail_route")) << "these may be cabled back to back";
  must("ip route add 172.16.0.0/12 via 172.16.0.0");
  const Examined doctor;
  EXPECT_TRUE(doctor.finds("warning rail_route eth2:", "would leave by eth1"));
  EXPECT_TRUE(doctor.finds("warning rail_route eth2:", "default via 172.17.0.0 dev eth2 table"));
  EXPECT_FALSE(doctor.finds("warning rail_route eth1:"));
  must("ip route add default via 172.17.0.0 dev eth2 table 77");
  must("ip rule add from 172.17.0.1 table 77");
  EXPECT_TRUE(Examined().passes("rail_route"));
  must("ip rule del from 172.17.0.1 table 77");
}

TEST_F(DoctorJobs, SoDoesARailWithAWideSubnet) {
  must("ip link add front0 up type dummy");
  must("ip address add 192.0.2.5/24 dev front0");
  must("ip route add default via 192.0.2.1");
  const Examined doctor;
  EXPECT_TRUE(doctor.finds("warning rail_route eth1:", "would leave by front0"));
  EXPECT_TRUE(doctor.finds("warning rail_route eth2:", "default via GATEWAY dev eth2"));

  must("ip route add 10.0.0.0/8 via 10.1.0.254");
  must("ip route add 10.0.0.0/8 via 10.2.0.254 metric 2");
  EXPECT_TRUE(Examined().passes("rail_route"));

  must("ip route flush 10.0.0.0/8");
  configure("", "eth1");
  EXPECT_TRUE(Examined().finds("advice rail_route eth1:")) << "one subnet may hold all its peers";
}

}  // namespace
}  // namespace lab
