#pragma once

#include "rdma_qos/kernel/kernel.hpp"
#include "rdma_qos/kernel/sysfs.hpp"
#include "rdma_qos/model/finding.hpp"

namespace rdma_qos {

/// A GPU or accelerator of a make that can offer its memory to a NIC.
bool is_compute_gpu(const PciDevice& device);

/// The directory of each under /sys/devices, which shows the bridges above it.
std::vector<std::string> compute_gpu_paths();

/// Finds the GPUs whose memory no NIC can reach.
FindingList check_gpu_direct(Kernel& kernel);

}  // namespace rdma_qos
