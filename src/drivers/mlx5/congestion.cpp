#include "drivers/mlx5/mlx5.hpp"
#include "rdma_qos/drivers/common/dcqcn.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kCnpMode = "np_cnp_prio_mode";

PrioritySwitches desired_ecn(const Desired& desired, Setting setting) {
  return desired.get<PrioritySwitches>(setting).value_or(PrioritySwitches{});
}

PrioritySet priorities_to_read(const ReadContext& context, Setting setting) {
  const PrioritySwitches desired = desired_ecn(context.desired, setting);
  return context.depth >= Depth::kEverything ? PrioritySet::all() : desired.on | desired.off;
}

PrioritySet wrong_switches(PrioritySwitches desired, PrioritySwitches actual) {
  return (desired.on - actual.on) | (desired.off - actual.off);
}

std::string cc_params_of(const Nic& nic) {
  return fmt::format("{}/mlx5/{}/cc_params", kDebugfs, nic.function.pci);
}

/// `directory` has a file for each priority.
void plan_ecn(const ReadContext& context, Setting setting, const std::string& directory,
              PlanBuilder& plan) {
  const PrioritySwitches desired = desired_ecn(plan.desired(), setting);
  const auto file_of = [&](Priority priority) {
    return fmt::format("{}/enable/{}", directory, priority.value());
  };
  PrioritySwitches actual;
  for (const Priority priority : priorities_to_read(context, setting).members()) {
    const Reading<std::uint64_t> enabled = context.read_number(file_of(priority));
    if (!enabled) {
      plan.lack({setting}, enabled.error());
      return;
    }
    (*enabled != 0 ? actual.on : actual.off).insert(priority);
  }
  const PrioritySet wrong = wrong_switches(desired, actual);
  if (plan.compare<PrioritySwitches>(setting, actual, [&] { return wrong.empty(); })) {
    const WriteFiles files{transformed(wrong.members(), [&](Priority priority) {
      return FileWrite{file_of(priority), desired.on.contains(priority) ? "1" : "0"};
    })};
    plan.add_step(
        {fmt::format("turn {} {}", name_of(setting), to_string(Value(desired))), files, {setting}});
  }
}

/// In mode 1 a CNP takes the priority of the packet that it answers. A write of either the mode or
/// the priority zeroes the other.
void plan_cnp_priority(const ReadContext& context, const std::string& path, bool follows_packet,
                       PlanBuilder& plan) {
  constexpr Setting kSetting = Setting::kCnpPriority;
  const Desired& desired = plan.desired();
  const bool is_to_follow =
      desired.get<DcqcnValues>(Setting::kDcqcn).value_or(DcqcnValues())[kCnpMode] == 1;
  if (is_to_follow || (follows_packet && !desired.has(kSetting))) {
    if (const Reading<std::uint64_t> fixed =
            follows_packet ? ReadError{} : context.read_number(path)) {
      plan.note(std::string(name_of(kSetting)), *fixed);
    }
    plan.lack({kSetting},
              excused(unsupported("a CNP takes the priority of the packet that it answers")));
  } else if (follows_packet) {
    plan.note(fmt::format("{}.{}", name_of(Setting::kDcqcn), kCnpMode), 1);
    plan.compare(kSetting, setting_reading(kSetting, context.read_number(path)),
                 [] { return true; });
    plan.add_difference(kSetting, fmt::format("{} is 1, so CNPs have no fixed priority", kCnpMode));
    if (plan.drifted(kSetting)) {
      plan.add_write(kSetting, {path, to_string(desired.value(kSetting))});
    }
  } else {
    plan_setting_file(context, kSetting, path, plan);
  }
}

/// One firmware parameter has a name in the vendor's ecn/ and another in debugfs.
void plan_parameters(const ReadContext& context, const std::string& directory, bool is_debugfs,
                     PlanBuilder& plan) {
  const std::string debugfs = cc_params_of(context.nic);
  const Reading<std::uint64_t> mode =
      context.wants(Setting::kCnpPriority) || context.wants(Setting::kDcqcn)
          ? context.read_number(debugfs + "/" + kCnpMode)
          : ReadError{};
  const auto path_of = [&](const DcqcnParameter& parameter) {
    // The vendor's driver has the mode in debugfs alone.
    return is_debugfs || (mode && parameter.name == kCnpMode)
               ? fmt::format("{}/{}", debugfs, parameter.name)
               : fmt::format("{}/roce_{}/{}", directory, parameter.name.substr(0, 2),
                             parameter.vendor_name);
  };
  plan_setting_file(context, Setting::kCnpDscp, path_of({"np_cnp_dscp", "cnp_dscp"}), plan);
  plan_dcqcn(context, {path_of}, plan);
  plan_cnp_priority(context, path_of({"np_cnp_prio", "cnp_802p_prio"}), mode.value_or(0) == 1,
                    plan);
}

/// For a value that only fwctl shows. `obstacle` is why it cannot be written.
void compare_firmware_value(Setting setting, const Value& actual, const Condition& obstacle,
                            PlanBuilder& plan) {
  const auto matches = [&] {
    const auto switches = value_as<PrioritySwitches>(actual);
    return switches ? wrong_switches(desired_ecn(plan.desired(), setting), *switches).empty()
                    : actual == plan.desired().value(setting);
  };
  if (plan.compare<Value>(setting, actual, matches)) {
    plan.refuse(setting, obstacle.reason, obstacle.remedy);
    plan.row(setting)->counts = !plan.desired().optional.contains(setting);
  }
  plan.mark_source(setting, Source::kFirmware);
}

void plan_inbox_congestion(const ReadContext& context, const std::string& ecn_directory,
                           PlanBuilder& plan) {
  const Nic& nic = context.nic;
  const ReadError no_switch =
      unsupported_without(ecn_directory, "the inbox driver has no ECN switch",
                          "the firmware's default is on for all priorities; mlxconfig shows "
                          "it as ROCE_CC_PRIO_MASK");
  const std::string directory = cc_params_of(nic);
  const ReadError absent =
      unsupported(nic.rdma && nic.rdma->function_path != nic.function.path
                      ? "under RoCE LAG the inbox driver shows this for the first port only"
                      : "the firmware does not offer its congestion parameters");
  std::optional<ReadError> closed = debugfs_error(context.kernel, directory, nic, absent);
  if (!closed && context.kernel.is_locked_down()) {
    closed = read_error_of(context.kernel, system_error(EPERM, directory));
  }
  const bool lacks_cnp = closed && nic.rdma && context.wants(Setting::kCnpDscp);
  for (const auto& [setting, actual] :
       read_mlx5_congestion(context, priorities_to_read(context, Setting::kEcnRp), lacks_cnp)) {
    compare_firmware_value(setting, actual,
                           (info_of(setting).key == "ecn" ? no_switch : closed.value()).condition,
                           plan);
  }
  plan.lack({Setting::kEcnNp, Setting::kEcnRp}, no_switch);
  if (closed) {
    plan.lack(settings_in({Scope::kCongestionControl}), *closed);
  } else {
    plan_parameters(context, directory, true, plan);
  }
}

}  // namespace

DcqcnTable mlx5_dcqcn_table() {
  // The fields have 32 bits, but the vendor's files show them as signed numbers.
  constexpr std::uint64_t kMost = INT32_MAX;
  // The narrower ranges are those of NVIDIA's "DCQCN CC Parameters".
  const std::vector<DcqcnParameter> parameters{
      {"np_min_time_between_cnps", "min_time_between_cnps", 0, 4095, 4},
      {kCnpMode, "cnp_prio_mode", 0, 1, 0},
      {"rp_clamp_tgt_rate", "clamp_tgt_rate", 0, 1, 0},
      {"rp_clamp_tgt_rate_ati", "clamp_tgt_rate_after_time_inc", 0, 1, 1},
      {"rp_time_reset", "rpg_time_reset", 0, kMost, 300},
      {"rp_byte_reset", "rpg_byte_reset", 0, kMost, 32767},
      {"rp_threshold", "rpg_threshold", 0, kMost, 1},
      {"rp_ai_rate", "rpg_ai_rate", 0, kMost, 5},
      {"rp_hai_rate", "rpg_hai_rate", 0, kMost, 50},
      {"rp_max_rate", "rpg_max_rate", 0, kMost, 0},
      {"rp_min_rate", "rpg_min_rate", 1, kMost, 1},
      {"rp_min_dec_fac", "rpg_min_dec_fac", 0, 100, 50},
      {"rp_gd", "rpg_gd", 10, 11, 11},
      {"rp_rate_to_set_on_first_cnp", "rate_to_set_on_first_cnp", 0, kMost, 0},
      {"rp_dce_tcp_g", "dce_tcp_g", 0, 1023, 1019},
      {"rp_dce_tcp_rtt", "dce_tcp_rtt", 1, 131071, 1},
      {"rp_rate_reduce_monitor_period", "rate_reduce_monitor_period", 1, kMost, 4},
      {"rp_initial_alpha_value", "initial_alpha_value", 1, 1023, 1023},
  };
  return {.key = "mlx5",
          .modules = {"mlx5_core"},
          .parameters = parameters,
          .reserved_files = {{"np_cnp_dscp", "cnp.dscp"},
                             {"cnp_dscp", "cnp.dscp"},
                             {"np_cnp_prio", "cnp.priority"},
                             {"cnp_802p_prio", "cnp.priority"},
                             {"enable", "ecn"}},
          .example = "rp_ai_rate: 5"};
}

void plan_mlx5_congestion(const ReadContext& context, PlanBuilder& plan) {
  const std::string directory = context.nic.link_path() + "/ecn";
  if (context.kernel.exists(directory)) {
    plan_ecn(context, Setting::kEcnNp, directory + "/roce_np", plan);
    plan_ecn(context, Setting::kEcnRp, directory + "/roce_rp", plan);
    plan_parameters(context, directory, false, plan);
  } else if (has_mlx5_vendor_driver(context)) {
    plan.lack(settings_in({Scope::kCongestionControl}),
              awaiting(directory, "the driver has not made its ecn/ directory yet"));
  } else {
    plan_inbox_congestion(context, directory, plan);
  }
}

}  // namespace rdma_qos
