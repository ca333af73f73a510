#include "drivers/mlx5/mlx5.hpp"
#include "rdma_qos/drivers/common/dcqcn.hpp"

namespace rdma_qos {

namespace {

/// `directory` has a file for each priority.
void plan_ecn(const ReadContext& context, Setting setting, const std::string& directory,
              PlanBuilder& plan) {
  const PrioritySwitches desired =
      plan.desired().get<PrioritySwitches>(setting).value_or(PrioritySwitches{});
  const auto file_of = [&](Priority priority) {
    return fmt::format("{}/enable/{}", directory, priority.value());
  };
  PrioritySwitches actual;
  for (const Priority priority :
       (context.depth >= Depth::kEverything ? PrioritySet::all() : desired.on | desired.off)
           .members()) {
    const Reading<std::uint64_t> enabled = context.read_number(file_of(priority));
    if (!enabled) {
      plan.lack({setting}, enabled.error());
      return;
    }
    (*enabled != 0 ? actual.on : actual.off).insert(priority);
  }
  const PrioritySet wrong = (desired.on - actual.on) | (desired.off - actual.off);
  if (plan.compare<PrioritySwitches>(setting, actual, [&] { return wrong.empty(); })) {
    const WriteFiles files{transformed(wrong.members(), [&](Priority priority) {
      return FileWrite{file_of(priority), desired.on.contains(priority) ? "1" : "0"};
    })};
    plan.add_step(
        {fmt::format("turn {} {}", name_of(setting), to_string(Value(desired))), files, {setting}});
  }
}

/// One firmware parameter has a name in the vendor's ecn/ and another in debugfs.
void plan_parameters(const ReadContext& context, const std::string& directory, bool is_debugfs,
                     PlanBuilder& plan) {
  const auto path_of = [&](const DcqcnParameter& parameter) {
    return is_debugfs ? fmt::format("{}/{}", directory, parameter.name)
                      : fmt::format("{}/roce_{}/{}", directory, parameter.name.substr(0, 2),
                                    parameter.vendor_name);
  };
  plan_setting_file(context, Setting::kCnpDscp, path_of({"np_cnp_dscp", "cnp_dscp"}), plan);
  plan_setting_file(context, Setting::kCnpPriority, path_of({"np_cnp_prio", "cnp_802p_prio"}),
                    plan);
  plan_dcqcn(context, {path_of}, plan);
}

void plan_inbox_congestion(const ReadContext& context, const std::string& ecn_directory,
                           PlanBuilder& plan) {
  const Nic& nic = context.nic;
  plan.lack({Setting::kEcnNp, Setting::kEcnRp},
            unsupported_without(ecn_directory, "the inbox driver has no ECN switch",
                                "the firmware's default is on for all priorities; mlxconfig shows "
                                "it as ROCE_CC_PRIO_MASK"));
  const std::string directory = fmt::format("{}/mlx5/{}/cc_params", kDebugfs, nic.function.pci);
  const ReadError absent =
      unsupported(nic.rdma && nic.rdma->function_path != nic.function.path
                      ? "under RoCE LAG the inbox driver shows this for the first port only"
                      : "the firmware does not offer its congestion parameters");
  if (const std::optional<ReadError> error =
          debugfs_error(context.kernel, directory, nic, absent)) {
    plan.lack(settings_in({Scope::kCongestionControl}), *error);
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
                             {"np_cnp_prio_mode", "cnp.priority"},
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
