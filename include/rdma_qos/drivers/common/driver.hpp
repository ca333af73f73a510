#pragma once

#include "rdma_qos/drivers/common/plan_builder.hpp"
#include "rdma_qos/kernel/sysfs.hpp"
#include "rdma_qos/model/dcqcn_table.hpp"
#include "rdma_qos/model/finding.hpp"

namespace rdma_qos {

/// What one kernel driver calls its counters; empty for those that it lacks.
struct CounterNames {
  // In ethtool's statistics. {way} is rx or tx, and {n} a priority.
  std::string_view packets;
  std::string_view bytes;
  std::string_view pauses;
  std::string_view pause_microseconds;
  std::string_view discards;
  std::string_view global_pauses;
  std::string_view global_pause_microseconds;
  // Likewise, but summed over {n}, which may be a queue.
  std::string_view all_bytes;
  std::string_view all_discards;
  std::string_view storm_warnings;
  std::string_view storm_errors;
  std::string_view frames_received;
  std::string_view crc_errors;
  std::string_view uncorrected_errors;
  std::string_view wire_drops;
  std::string_view rdma_bytes;
  // In an RDMA port's hw_counters.
  std::string_view packets_received;
  std::string_view packets_sent;
  std::string_view bytes_received;
  std::string_view bytes_sent;
  std::string_view out_of_sequence;
  std::string_view sequence_naks;
  std::string_view implied_naks;
  std::string_view timeouts;
  std::string_view adaptive_retransmissions;
  std::string_view write_requests;
  std::string_view read_requests;
  std::string_view cnps_handled;
  std::string_view cnps_sent;
  std::string_view ecn_marks;
};

/// What a driver puts in place of the class that a connection asked for.
struct ForcedClass {
  std::optional<Tos> tos;
  /// False if the override cannot be read, or depends on the addresses.
  bool is_known = true;
};

/// The PCI function of a managed port, and the port's name.
using Adapter = std::pair<PciDevice, std::string>;

/// How a driver finds the priority of an RDMA connection.
enum class PriorityRule {
  /// The DSCP map, or under PCP trust what rdma_cm finds in mqprio or in the VLAN's egress map.
  kFromRdmaCm,
  /// It tags frames with the RoCE priority by itself, also without a VLAN.
  kOwnTag,
  /// The socket priority of the ToS, whatever is trusted.
  kSocketPriority,
  /// The DSCP map or the socket priority, and after that the egress map of a VLAN if there is one.
  kThenEgressMap,
};

/// All that is known of one family of NICs. Only `kernel_names` and `plan_port` are needed.
struct Driver {
  std::vector<std::string_view> kernel_names;
  /// What the kernel's names of its RDMA devices begin with.
  std::string_view rdma_stem;
  /// Inside a virtual machine nothing else tells a VF from a port.
  std::vector<std::uint16_t> vf_device_ids;
  DcqcnTable dcqcn;
  /// One entry for each generation of names.
  std::vector<CounterNames> counters;
  /// How long it takes until a packet shows in them. sysfs keeps RDMA counters for 10 ms.
  Duration counter_delay = std::chrono::milliseconds(20);
  PriorityRule (*priority_rule)(Kernel& kernel) = [](Kernel& /*kernel*/) {
    return PriorityRule::kFromRdmaCm;
  };
  /// Where a new card differs from the table of settings.
  SettingValues factory_values;
  /// Reads and plans the settings of a physical port whose interface is present.
  void (*plan_port)(const ReadContext& context, PlanBuilder& plan) = nullptr;
  /// Likewise for those of an RDMA device, beside rdma_cm's.
  void (*plan_rdma_device)(const ReadContext& context, PlanBuilder& plan) = nullptr;
  /// For --probe. `device_directory` is the RDMA device's in sysfs.
  ForcedClass (*read_forced_class)(const std::string& device_directory, unsigned port) = nullptr;
  /// For --doctor. These see every vendor's devices; the name is empty for another's.
  std::string_view (*model_name)(const PciDevice& device) = nullptr;
  FindingList (*check)(const std::vector<Adapter>& adapters) = nullptr;
};

/// The last is for every kernel driver that no other names.
const std::vector<Driver>& all_drivers();
const Driver& driver_for(const Nic& nic);
const DcqcnTables& dcqcn_tables();
/// The name that a driver knows, or else the PCI ids. Empty if they are not known.
std::string model_name(const PciDevice& device);

Result<HostSnapshot> scan_host(Kernel& kernel, const Profile& profile);

/// Reads a member now, and says what is right and what would put the rest right.
Plan plan_member(Kernel& kernel, Member member, Depth depth, const PriorState& prior,
                 const Pause& pause);

/// The same for the settings that belong to no NIC. `members` are all those of the host.
Plan plan_host(Kernel& kernel, const Member& host, const std::vector<Member>& members,
               const PriorState& prior);

}  // namespace rdma_qos
