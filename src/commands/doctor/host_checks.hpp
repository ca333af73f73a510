#pragma once

#include <vector>

#include "commands/doctor/checks.hpp"
#include "commands/doctor/diagnosis.hpp"

namespace rdma_qos {

/// All that --query finds wrong.
FindingList check_settings(const CheckContext& host);
/// What keeps the settings from being made, or from lasting.
FindingList check_obstacles(const CheckContext& host);
/// Links, addresses, GIDs and MTUs of the interfaces that carry RoCE.
FindingList check_interfaces(const CheckContext& host);
FindingList check_adapters(const CheckContext& host);
FindingList check_versions(const std::vector<DeviceFacts>& devices);
/// The traffic classes that NCCL, UCX and NVSHMEM are told to use.
FindingList check_applications(const CheckContext& host);
FindingList check_gpus(const CheckContext& host);

std::vector<DeviceFacts> list_device_facts(const CheckContext& host);

}  // namespace rdma_qos
