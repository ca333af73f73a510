#include <filesystem>
#include <iterator>

#include "drivers/bnxt/bnxt.hpp"
#include "drivers/bnxt/knobs.hpp"
#include "rdma_qos/drivers/common/dcqcn.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint64_t kEct1 = 1;

/// Those that are to be read. In configfs that costs no firmware command.
std::vector<Knob> knobs_for(const ReadContext& context, const KnobDirectory& directory) {
  const Desired& desired = context.desired;
  const auto number_if = [](bool wanted, std::uint64_t number) {
    return wanted ? std::optional(number) : std::nullopt;
  };
  const TrafficMarking rdma = desired.rdma.value_or(TrafficMarking{});
  const TrafficMarking cnp = desired.cnp.value_or(TrafficMarking{});
  const bool has_map = desired.has(Setting::kDscpMap);
  // Under PCP trust the map has no row, and yet --restore may have to put its knobs back.
  const Setting map = has_map ? Setting::kDscpMap : Setting::kTrust;
  std::vector<Knob> knobs{
      {Setting::kEcnRp, "ecn_enable", "enable_cc",
       number_if(desired.has(Setting::kEcnRp), wants_device_ecn(desired) ? 1 : 0)},
      {Setting::kEcnRp, "ecn_marking", "tos_ecn", number_if(wants_device_ecn(desired), kEct1)},
      {Setting::kTrust, "disable_prio_vlan_tx", "",
       number_if(desired.has(Setting::kTrust), desired.trust() == Trust::kDscp ? 1 : 0)},
      {map, "roce_prio", "", number_if(desired.rdma && has_map, rdma.priority.value())},
      {map, "roce_dscp", "tos_dscp", number_if(desired.rdma && has_map, rdma.dscp.value())},
      {Setting::kCnpPriority, "cnp_prio", "alt_vlan_pcp",
       number_if(desired.cnp.has_value(), cnp.priority.value())},
      {Setting::kCnpDscp, "cnp_dscp", "alt_vlan_dscp",
       number_if(desired.cnp.has_value(), cnp.dscp.value())}};
  for (Knob& knob : knobs) {
    knob.desired = desired.is_original ? desired.knob(knob.saved_name()) : knob.desired;
  }
  std::erase_if(knobs, [&](const Knob& knob) {
    return (directory.configfs.empty() && knob.debugfs_name.empty()) ||
           (directory.configfs.empty() && !knob.desired && context.depth == Depth::kManaged);
  });
  return knobs;
}

Reading<std::vector<Knob>> read_knobs(const ReadContext& context, const KnobDirectory& directory) {
  std::vector<Knob> knobs = knobs_for(context, directory);
  const auto paths = transformed(
      knobs, [&](const Knob& knob) { return directory.file(knob.name, knob.debugfs_name); });
  const Result<std::vector<std::uint64_t>> numbers =
      read_numbers(context, paths, directory.configfs);
  for (std::size_t index = 0; numbers && index < knobs.size(); ++index) {
    knobs[index].actual = (*numbers)[index];
  }
  return reading_of(context.kernel, numbers.with_value(knobs));
}

Reading<KnobDirectory> find_knobs(const ReadContext& context) {
  const std::optional<RdmaPort>& rdma = context.nic.rdma;
  if (!rdma) {
    return no_rdma_device();
  }
  if (context.kernel.exists(kBnxtConfigfs)) {
    const std::string configfs = fmt::format("{}/{}", kBnxtConfigfs, rdma->device);
    return KnobDirectory{fmt::format("{}/ports/{}/cc", configfs, rdma->port), configfs};
  }
  const std::string path =
      fmt::format("{}/bnxt_re/{}/cc_config", kDebugfs,
                  std::filesystem::path(rdma->function_path).filename().string());
  const std::optional<ReadError> error = debugfs_error(
      context.kernel, path, context.nic,
      unsupported_without(
          kBnxtConfigfs,
          "this bnxt_re shows its congestion control neither in configfs nor in debugfs",
          "use Broadcom's driver or a newer kernel, or list it under optional"));
  return error ? Reading<KnobDirectory>(*error) : KnobDirectory{path};
}

/// Returns the settings that differ.
SettingSet compare_knobs(const std::vector<Knob>& knobs, PlanBuilder& plan) {
  const auto value_of = [&](const std::string& name) -> Reading<std::uint64_t> {
    const auto found = std::ranges::find(knobs, name, &Knob::name);
    return found != knobs.end() ? Reading<std::uint64_t>(found->actual) : ReadError{};
  };
  compare_device_ecn(value_of("ecn_enable"), plan);
  for (const auto& [setting, name] :
       {std::pair(Setting::kCnpDscp, "cnp_dscp"), {Setting::kCnpPriority, "cnp_prio"}}) {
    if (value_of(name)) {
      plan.compare(setting, setting_reading(setting, value_of(name)));
    }
  }
  SettingSet serves;
  for (const Knob& knob : knobs) {
    if (knob.differs()) {
      plan.add_difference(knob.setting, fmt::format("bnxt_re's {} is {}, and should be {}",
                                                    knob.name, knob.actual, knob.desired.value()));
      if (plan.drifted(knob.setting)) {
        serves.insert(knob.setting);
      }
    }
  }
  return serves;
}

/// Such firmware takes the RoCE and CNP marking from the DSCP table alone.
bool has_service_profiles(const ReadContext& context) {
  const std::string path =
      fmt::format("{}/bnxt_re/{}/info", kDebugfs, context.nic.rdma.value().device);
  return context.kernel.read_file(path).value_or("").find("fw_service_prof_type_sup : 1") !=
         std::string::npos;
}

/// The driver learns of a new table a little later, and then drops whatever has been staged.
bool wait_for_table(const std::vector<Knob>& knobs, const StepChain& chain, PlanBuilder& plan) {
  const bool lags = !plan.desired().is_original && std::ranges::any_of(knobs, [](const Knob& knob) {
    return knob.name.ends_with("_prio") && knob.differs();
  });
  if (!lags && chain.is_empty()) {
    return false;
  }
  ReadError wait = pending(
      "this firmware takes the RoCE and CNP priorities from the DSCP table, and bnxt_re has not "
      "seen them there yet",
      "if that lasts, let the profile set trust: dscp, the map and the classes");
  wait.transient = true;
  plan.lack(settings_in({Scope::kCongestionControl}), wait);
  return true;
}

/// Without service profiles, `apply` zeroes the driver's CNP marking while ECN is off.
void drop_cnp_without_ecn(std::vector<Knob>& knobs, PlanBuilder& plan) {
  const Knob& ecn = *std::ranges::find(knobs, "ecn_enable", &Knob::name);
  const SettingSet& written = plan.prior().just_written;
  const bool is_to_be_restored = plan.desired().is_original &&
                                 !written.contains(Setting::kCnpDscp) &&
                                 !written.contains(Setting::kCnpPriority);
  if (ecn.actual == 0 && ecn.desired.value_or(0) == 0 && !is_to_be_restored) {
    std::erase_if(knobs, [](const Knob& knob) { return knob.name.starts_with("cnp_"); });
    plan.lack({Setting::kCnpDscp, Setting::kCnpPriority},
              excused(unsupported("bnxt_re has no CNP marking while ECN is off")));
  }
}

/// Reading configfs shows what was staged, and not what the firmware has.
void distrust_staged_values(SettingSet& serves, PlanBuilder& plan) {
  for (const Setting setting : plan.prior().unapplied) {
    plan.mark_unverified(setting, "its value was staged, and never applied");
    if (plan.drifted(setting)) {
      serves.insert(setting);
    }
  }
  for (const Setting setting : settings_in({Scope::kCongestionControl})) {
    plan.mark_from_driver(setting);
    if (plan.app_table() != AppTableState::kValid) {
      plan.mark_unverified(
          setting, "after a firmware reset the driver shows values that the firmware has lost");
    }
  }
}

}  // namespace

DcqcnTable bnxt_dcqcn_table() {
  // No wider than the fields of the firmware's MODIFY_ROCE_CC command, which would cut a value.
  const std::vector<DcqcnParameter> parameters{
      {"cc_mode", "cc_mode", 0, 1},
      {"run_avg_weight_g", "g", 0, 255},
      {"num_phase_per_state", "nph_per_state", 0, 255},
      {"init_cr", "init_cr", 0, 65535},
      {"init_tr", "init_tr", 0, 65535},
      {"rtt", "rtt", 0, 16383},
      {"tcp_cp", "tcp_cp", 0, 1023},
      {"inactivity_cp", "inact_th", 0, 65535},
      {"time_pph", "time_pph", 0, 15},
      {"pkts_pph", "pkts_pph", 0, 255},
  };
  return {.key = "bnxt",
          .modules = {"bnxt_en", "bnxt_re"},
          .parameters = parameters,
          .reserved_files = {{"alt_vlan_dscp", "cnp.dscp"},
                             {"cnp_prio", "cnp.priority"},
                             {"alt_vlan_pcp", "cnp.priority"},
                             {"enable_cc", "ecn"},
                             {"ecn_enable", "ecn"},
                             {"ecn_marking", "ecn"},
                             {"tos_ecn", "ecn"},
                             {"tos_dscp", "rdma.dscp"},
                             {"roce_dscp", "rdma.dscp"},
                             {"roce_prio", "rdma.priority"},
                             {"disable_prio_vlan_tx", "trust"},
                             {"apply", ""}}};
}

void plan_bnxt_congestion(const ReadContext& context, const std::vector<AppEntry>& table,
                          StepChain& chain, PlanBuilder& plan) {
  const SettingSet congestion_control = settings_in({Scope::kCongestionControl});
  const Reading<KnobDirectory> directory = find_knobs(context);
  Reading<std::vector<Knob>> knobs =
      directory ? read_knobs(context, *directory) : directory.error();
  if (!knobs) {
    plan.lack(congestion_control, knobs.error());
    return;
  }
  for (const Knob& knob : *knobs) {
    if (knob.desired) {
      plan.note(knob.saved_name(), knob.actual);
    }
  }
  const bool is_staged = !directory->configfs.empty();
  const bool follows_table = is_staged && has_service_profiles(context);
  if (follows_table && wait_for_table(*knobs, chain, plan)) {
    return;
  }
  if (is_staged && !follows_table) {
    drop_cnp_without_ecn(*knobs, plan);
  }
  SettingSet serves = compare_knobs(*knobs, plan);
  WriteFiles action{.configfs_directory = directory->configfs};
  const auto path_of = [&](const DcqcnParameter& parameter) {
    return directory->file(parameter.vendor_name, parameter.name);
  };
  for (const auto& [path, value] :
       compare_dcqcn(context, {path_of, directory->configfs, is_staged}, plan)) {
    action.writes.push_back({path, in_hex(value)});
  }
  if (is_staged) {
    distrust_staged_values(serves, plan);
  }
  std::ranges::copy_if(congestion_control, std::inserter(serves, serves.end()),
                       [&](Setting setting) { return plan.drifted(setting); });
  if (serves.empty()) {
    return;
  }
  // A knob of a setting that cannot be put right stays as it is.
  for (Knob& knob : *knobs) {
    knob.desired = knob.differs() && !plan.drifted(knob.setting) ? std::nullopt : knob.desired;
    if (!is_staged && knob.differs()) {
      action.writes.push_back(
          {directory->file(knob.name, knob.debugfs_name), in_hex(knob.desired.value()), true});
    }
  }
  Step step{"set bnxt_re's congestion control and marking", action, serves};
  if (is_staged) {
    plan_staged_writes(std::move(step), *knobs, *directory,
                       follows_table ? std::nullopt : std::optional(table), chain);
  } else {
    plan.add_step(std::move(step));
  }
}

}  // namespace rdma_qos
