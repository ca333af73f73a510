#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "rdma_qos/drivers/common/plan_builder.hpp"
#include "rdma_qos/kernel/kernel.hpp"

namespace rdma_qos {

/// Every firmware read holds up the host's networking, so a pass reads only what it compares.
enum class Depth {
  kManaged,
  /// Every setting, but of `dcqcn` only what the profile names.
  kEverything,
  kEveryParameter,
};

/// What a driver has to read a device with.
struct ReadContext {
  Kernel& kernel;
  const Nic& nic;
  const Targets& targets;
  Depth depth;

  /// Whether to read a setting whose target is `target`.
  template <typename T>
  bool wants(const std::optional<T>& target) const {
    return target || depth >= Depth::kEverything;
  }
};

/// One family of NICs.
struct Driver {
  std::vector<std::string_view> kernel_names;
  /// Inside a virtual machine nothing else tells a VF from a port.
  std::vector<std::uint16_t> vf_device_ids;
  /// Its key under `dcqcn` in a profile.
  std::string_view dcqcn_key;
  /// Reads and plans the ToS override. Null if the family has none.
  void (*plan_forced_tos)(const ReadContext& context, PlanBuilder& plan);
  /// Reads and plans the settings of a physical port whose interface is present.
  void (*plan_port)(const ReadContext& context, PlanBuilder& plan);
  /// Where a new card differs from `is_factory_value`'s usual values. Null if it does not.
  std::map<Setting, Value> (*factory_values)();
};

const Driver& driver_for(const Nic& nic);

/// Reads a member now, and says what is right and what would put the rest right.
Plan plan_member(Kernel& kernel, const Member& member, Depth depth, const PriorState& prior);

}  // namespace rdma_qos
