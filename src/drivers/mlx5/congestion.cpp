#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/drivers/common/dcqcn.hpp"
#include "rdma_qos/drivers/common/debugfs.hpp"
#include "rdma_qos/drivers/mlx5/mlx5.hpp"
#include "rdma_qos/profile/read_qos.hpp"

namespace rdma_qos {
namespace {

/// One firmware parameter has a name in the vendor's ecn/ and another in debugfs.
struct Parameter {
  std::string_view sysfs;
  std::string_view debugfs;
};

constexpr Parameter kCnpDscp{"roce_np/cnp_dscp", "np_cnp_dscp"};
constexpr Parameter kCnpPriority{"roce_np/cnp_802p_prio", "np_cnp_prio"};
constexpr std::string_view kNotificationPoint = "roce_np";
constexpr std::string_view kReactionPoint = "roce_rp";

std::string file_of(const Mlx5Congestion& snapshot, const Parameter& parameter) {
  return fmt::format("{}/{}", snapshot.directory,
                     snapshot.is_debugfs ? parameter.debugfs : parameter.sysfs);
}

std::string enable_file(const Mlx5Congestion& snapshot, std::string_view role, Priority priority) {
  return fmt::format("{}/{}/enable/{}", snapshot.directory, role, priority.value());
}

Reading<PrioritySwitches> read_ecn(const Mlx5Congestion& snapshot, Setting setting,
                                   std::string_view role, const ReadContext& context) {
  const PrioritySwitches target = ecn_of(context.targets, setting).value_or(PrioritySwitches{});
  const PrioritySet wanted =
      context.depth >= Depth::kEverything ? PrioritySet::all() : target.on | target.off;
  PrioritySwitches switches;
  for (const Priority priority : wanted.members()) {
    const Result<std::uint64_t> enabled = read_number(enable_file(snapshot, role, priority));
    if (!enabled) {
      return read_error_of(enabled.error());
    }
    (*enabled != 0 ? switches.on : switches.off).insert(priority);
  }
  return switches;
}

void plan_ecn(const Mlx5Congestion& snapshot, Setting setting, std::string_view role,
              const Reading<PrioritySwitches>& actual, PlanBuilder& plan) {
  const std::optional<PrioritySwitches> desired = ecn_of(plan.targets(), setting);
  const auto wrong = [&](const PrioritySwitches& switches) {
    return (desired->on - switches.on) | (desired->off - switches.off);
  };
  if (!plan.compare(setting, desired, actual,
                    [&](const PrioritySwitches& switches) { return wrong(switches).empty(); })) {
    return;
  }
  WriteFiles files;
  for (const Priority priority : wrong(*actual).members()) {
    files.writes.push_back(
        {enable_file(snapshot, role, priority), desired->on.contains(priority) ? "1" : "0"});
  }
  plan.add_step(
      {.description = fmt::format("turn {} {}", name_of(setting), to_string(Value(*desired))),
       .action = files,
       .serves = {setting}});
}

DcqcnFiles dcqcn_files(const Mlx5Congestion& snapshot) {
  return {.path_of = [&snapshot](const DcqcnParameter& parameter) {
    const std::string_view role =
        parameter.name.starts_with("np_") ? kNotificationPoint : kReactionPoint;
    return file_of(snapshot, {fmt::format("{}/{}", role, parameter.vendor_name), parameter.name});
  }};
}

ReadError no_cc_params(const Nic& nic) {
  return unsupported(nic.rdma && nic.rdma->function_path != nic.function.path
                         ? "under RoCE LAG the inbox driver shows this for the first port only"
                         : "the firmware does not offer its congestion parameters");
}

}  // namespace

Mlx5Congestion read_mlx5_congestion(const ReadContext& context) {
  Mlx5Congestion snapshot{.directory = context.nic.link_path() + "/ecn"};
  if (path_exists(snapshot.directory)) {
    snapshot.ecn_np = read_ecn(snapshot, Setting::kEcnNp, kNotificationPoint, context);
    snapshot.ecn_rp = read_ecn(snapshot, Setting::kEcnRp, kReactionPoint, context);
  } else if (has_mlx5_vendor_driver(context.nic)) {
    const ReadError late =
        awaiting(snapshot.directory, "the driver has not made its ecn/ directory yet");
    return {late, late, late, late, late};
  } else {
    ReadError inbox = unsupported(
        "the inbox driver has no ECN switch",
        "the firmware's default is on for all priorities; mlxconfig shows it as ROCE_CC_PRIO_MASK");
    inbox.awaited = AwaitedPath{snapshot.directory, false};
    snapshot = {
        inbox,       inbox,
        ReadError{}, ReadError{},
        ReadError{}, fmt::format("{}/mlx5/{}/cc_params", kDebugfs, context.nic.function.pci),
        true};
    if (const std::optional<ReadError> gap =
            debugfs_error(snapshot.directory, context.nic, no_cc_params(context.nic))) {
      return {inbox, inbox, *gap, *gap, *gap};
    }
  }
  if (context.wants(cnp_dscp_of(context.targets)) || cnp_priority_of(context.targets)) {
    snapshot.cnp_dscp = bounded_reading<Dscp>(read_number(file_of(snapshot, kCnpDscp)));
    snapshot.cnp_priority = bounded_reading<Priority>(read_number(file_of(snapshot, kCnpPriority)));
  }
  snapshot.dcqcn = read_dcqcn(context, dcqcn_files(snapshot));
  return snapshot;
}

void plan_mlx5_congestion(const Mlx5Congestion& snapshot, PlanBuilder& plan) {
  const Targets& targets = plan.targets();
  plan_ecn(snapshot, Setting::kEcnNp, kNotificationPoint, snapshot.ecn_np, plan);
  plan_ecn(snapshot, Setting::kEcnRp, kReactionPoint, snapshot.ecn_rp, plan);
  if (plan.compare(Setting::kCnpDscp, cnp_dscp_of(targets), snapshot.cnp_dscp)) {
    plan.add_write(Setting::kCnpDscp, file_of(snapshot, kCnpDscp),
                   std::to_string(cnp_dscp_of(targets)->value()));
  }
  if (plan.compare(Setting::kCnpPriority, cnp_priority_of(targets), snapshot.cnp_priority)) {
    plan.add_write(Setting::kCnpPriority, file_of(snapshot, kCnpPriority),
                   std::to_string(cnp_priority_of(targets)->value()));
  }
  plan_dcqcn(snapshot.dcqcn, dcqcn_files(snapshot), plan);
}

}  // namespace rdma_qos
