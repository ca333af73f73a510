#pragma once

#include <vector>

#include "commands/doctor/diagnosis.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/commands/common/lldp.hpp"
#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {

/// What every check starts from. Checks only read.
struct CheckContext {
  const Topology& topology;
  const Assignment& assignment;
  /// What --query would print.
  const Report& report;
  LinuxKernel& kernel;
  /// IBM's rules are applied only then.
  bool has_storage_scale = is_storage_scale_here(kernel);
};

FindingList check_multi_rail(const CheckContext& host);
FindingList check_smc(const CheckContext& host);
/// Listens to each port's LLDP frames, for at most `timeout`.
FindingList check_switch(const CheckContext& host, std::optional<std::chrono::seconds> timeout);
/// A finding for each difference, one for all that agrees, and one for all that was not announced.
/// `mtu` is the port's, which counts where the profile has none.
FindingList compare_with_switch(const std::string& port, const Desired& desired, unsigned mtu,
                                const Announcement& heard);
/// Each takes the place of an earlier finding of the same check and subject.
void add_health_findings(const Health& health, FindingList& findings);

/// The managed ports and VFs.
std::vector<const Member*> managed_members_of(const CheckContext& host);
/// The same, less the VFs that only inherit from their port.
std::vector<const Member*> chosen_members_of(const CheckContext& host);

/// Empty findings if the NIC came after the report was made.
const SettingsReport& reported_for(const CheckContext& host, const Member& member);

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
/// The devices and the GID that they are told to use.
FindingList check_library_devices(const CheckContext& host);
FindingList check_gpus(const CheckContext& host);
FindingList check_memlock(const CheckContext& host);
/// The bridges above one NIC. The paths are those of PCI functions under /sys/devices.
FindingList check_acs(const std::string& nic, const std::string& nic_path,
                      const std::vector<std::string>& gpu_paths);

std::vector<DeviceFacts> list_device_facts(const CheckContext& host);

}  // namespace rdma_qos
