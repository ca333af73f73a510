#include "support/examined_host.hpp"

namespace lab {
namespace {

using DoctorApplications = ExaminedHost;

TEST_F(DoctorApplications, NcclConfIsComparedWithTheGroupsDscp) {
  write_file("/etc/nccl.conf", "NCCL_IB_TC=162\n#NCCL_IB_TC=0\nNCCL_DEBUG=INFO\n");
  EXPECT_TRUE(Examined().passes("application_class"));
  write_file("/etc/nccl.conf", "NCCL_IB_TC=0\n");
  const std::string finding = "warning application_class /etc/nccl.conf: NCCL_IB_TC=0";
  EXPECT_TRUE(Examined().finds(finding, "override replaces"));
  configure("force_tos: false");
  const Examined doctor;
  EXPECT_TRUE(doctor.finds(finding, "160 (DSCP 40)"));
  EXPECT_TRUE(doctor.finds(finding, "nothing overrides it"));
}

TEST_F(DoctorApplications, SoIsTheEnvironment) {
  const Examined right({.environment = {"NCCL_IB_TC=160", "UCX_IB_TRAFFIC_CLASS=auto",
                                        "NVSHMEM_IB_TRAFFIC_CLASS=0xa2"}});
  EXPECT_TRUE(right.passes("application_class"));
  EXPECT_TRUE(right.passes("tos_override"));
  const Examined wrong({.environment = {"NCCL_IB_TC=40", "UCX_IB_TRAFFIC_CLASS=106",
                                        "NVSHMEM_IB_TRAFFIC_CLASS=300", "NCCL_IB_FIFO_TC=192"}});
  const std::string finding = "warning application_class environment: ";
  EXPECT_TRUE(wrong.finds(finding + "NCCL_IB_TC=40", "whole ToS byte"));
  EXPECT_TRUE(wrong.finds(finding + "UCX_IB_TRAFFIC_CLASS=106", "DSCP 26"));
  EXPECT_TRUE(wrong.finds(finding + "NVSHMEM_IB_TRAFFIC_CLASS=300", "not a number"));
  EXPECT_TRUE(wrong.finds("advice tos_override environment: NCCL_IB_FIFO_TC=192"));
}

TEST_F(DoctorApplications, AGpuNeedsItsClassAndAWayToItsMemory) {
  configure("rdma: {priority: 5, dscp: 59}");
  const std::string gpu = add_pci_device("0x10de", "0x2330", "0x030200");
  must("mkdir -p " + gpu + "/nvidia/module");
  must("ln -s nvidia " + gpu + "/driver");
  write_file(gpu + "/nvidia/module/taint", "POE\n");
  const Examined doctor;
  EXPECT_TRUE(doctor.finds("advice gpu_direct 0000:af:00.0:", "nvidia-peermem"));
  EXPECT_TRUE(doctor.finds("advice application_class host:", "NVSHMEM_IB_TRAFFIC_CLASS to 236"));

  write_file(gpu + "/nvidia/module/taint", "OE\n");
  const Examined with_dma_buf({.environment = {"NCCL_IB_TC=236"}});
  EXPECT_TRUE(with_dma_buf.passes("gpu_direct"));
  EXPECT_TRUE(with_dma_buf.passes("application_class"));

  write_file(gpu + "/nvidia/module/taint", "POE\n");
  cover_with_empty_directory("/sys/kernel/mm");
  must("mkdir -p /sys/kernel/mm/memory_peers/nv_mem");
  EXPECT_TRUE(Examined().passes("gpu_direct"));
}

}  // namespace
}  // namespace lab
