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
  const Examined right({.environment = {"NCCL_IB_TC=160", "UCX_IB_TRAFFIC_CLASS=160",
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

TEST_F(DoctorApplications, EachLibrarysFilesAreReadInItsOwnOrder) {
  configure("force_tos: false");
  cover_with_empty_directory("/home");
  const auto with = [](const std::string& variable) {
    return Examined({.environment = {"HOME=/home", variable}});
  };
  const std::string finding = "warning application_class ";
  write_file("/etc/nccl.conf", "NCCL_IB_TC=0240 # octal\nNCCL_IB_TC=0\n");
  EXPECT_TRUE(with("A=").passes("application_class")) << "the first assignment wins";

  write_file("/home/.nccl.conf", "NCCL_IB_TC=106\n");
  write_file("/home/job.conf", "NCCL_GIN_IB_TC=8\n");
  EXPECT_TRUE(with("A=").finds(finding + "/home/.nccl.conf: NCCL_IB_TC=106"));
  EXPECT_TRUE(with("NCCL_IB_TC=160").passes("application_class"));
  const Examined chosen = with("NCCL_CONF_FILE=/home/job.conf");
  EXPECT_TRUE(chosen.finds(finding + "/home/job.conf: NCCL_GIN_IB_TC=8"));
  EXPECT_FALSE(chosen.finds(finding + "/home/.nccl.conf"));

  write_file("/home/.rccl.conf", "NCCL_IB_TC=4\n");
  write_file("/home/ucx.conf", "UCX_IB_TRAFFIC_CLASS = auto\n");
  const Examined others = with("A=");
  EXPECT_TRUE(others.finds(finding + "/home/.rccl.conf: NCCL_IB_TC=4"));
  EXPECT_TRUE(others.finds(finding + "/home/ucx.conf:", "106 (DSCP 26)"));
  configure("force_tos: false, rdma: {priority: 3, dscp: 26}");
  EXPECT_FALSE(with("A=").finds(finding + "/home/ucx.conf:"));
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
