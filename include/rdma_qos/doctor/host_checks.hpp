#pragma once

#include <vector>

#include "rdma_qos/core/diagnosis.hpp"
#include "rdma_qos/doctor/examination.hpp"

namespace rdma_qos {

/// All that --query finds wrong.
FindingList check_settings(const Examination& host);
/// What keeps the settings from being made, or from lasting.
FindingList check_obstacles(const Examination& host);
/// Links, addresses, GIDs and MTUs of the interfaces that carry RoCE.
FindingList check_interfaces(const Examination& host);
FindingList check_adapters(const Examination& host);
FindingList check_versions(const std::vector<DeviceFacts>& devices);
/// The traffic classes that NCCL, UCX and NVSHMEM are told to use.
FindingList check_applications(const Examination& host);
FindingList check_gpus(const Examination& host);

std::vector<DeviceFacts> list_device_facts(const Examination& host);

}  // namespace rdma_qos
