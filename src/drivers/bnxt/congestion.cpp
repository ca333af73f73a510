#include <filesystem>
#include <iterator>

#include "drivers/bnxt/bnxt.hpp"
#include "rdma_qos/drivers/common/dcqcn.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

namespace {

constexpr const char* kBnxtConfigfs = "/sys/kernel/config/bnxt_re";
constexpr std::uint64_t kEct1 = 1;

/// Where the files are.
struct KnobDirectory {
  std::string path;
  /// Empty for debugfs. In configfs, writes are staged until `apply`.
  std::string configfs;

  std::string file(std::string_view configfs_name, std::string_view debugfs_name) const {
    return fmt::format("{}/{}", path, configfs.empty() ? debugfs_name : configfs_name);
  }
};

/// One file, the setting that it is part of, and what the profile makes of it.
struct Knob {
  Setting setting;
  std::string name;
  /// Empty if debugfs has no such file.
  std::string debugfs_name;
  std::optional<std::uint64_t> desired;
  std::uint64_t actual = 0;

  std::string saved_name() const { return "bnxt_re." + name; }
};

/// Those that are to be read.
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
           (!knob.desired && context.depth == Depth::kManaged);
  });
  return knobs;
}

Reading<std::vector<Knob>> read_knobs(const ReadContext& context, const KnobDirectory& directory) {
  std::vector<Knob> knobs = knobs_for(context, directory);
  const auto paths = transformed(
      knobs, [&](const Knob& knob) { return directory.file(knob.name, knob.debugfs_name); });
  const Result<std::vector<std::uint64_t>> numbers =
      read_numbers(context.kernel, paths, directory.configfs);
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

/// One release parses every number as hex, and the others follow C. The prefix suits both.
std::string in_hex(std::uint64_t number) {
  return fmt::format("{:#x}", number);
}

/// Returns the settings that the writes serve.
SettingSet compare_knobs(const std::vector<Knob>& knobs, const KnobDirectory& directory,
                         WriteFiles& action, PlanBuilder& plan) {
  const auto value_of = [&](const std::string& name) -> Reading<std::uint64_t> {
    const auto found = std::ranges::find(knobs, name, &Knob::name);
    return found != knobs.end()
               ? Reading<std::uint64_t>(found->actual)
               : ReadError{.condition = {Status::kUnreadable, name + " was not read",
                                         "see the kernel log"},
                           .transient = true};
  };
  compare_device_ecn(value_of("ecn_enable"), plan);
  plan.compare(Setting::kCnpDscp, setting_reading(Setting::kCnpDscp, value_of("cnp_dscp")));
  plan.compare(Setting::kCnpPriority, setting_reading(Setting::kCnpPriority, value_of("cnp_prio")));
  SettingSet serves;
  for (const Knob& knob : knobs) {
    if (knob.desired) {
      plan.note(knob.saved_name(), knob.actual);
    }
    if (knob.desired && knob.actual != *knob.desired) {
      plan.add_difference(knob.setting, fmt::format("bnxt_re's {} is {}, and should be {}",
                                                    knob.name, knob.actual, *knob.desired));
      if (plan.drifted(knob.setting)) {
        action.writes.push_back(
            {directory.file(knob.name, knob.debugfs_name), in_hex(*knob.desired), true});
        serves.insert(knob.setting);
      }
    }
  }
  return serves;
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

void plan_bnxt_congestion(const ReadContext& context, PlanBuilder& plan) {
  const SettingSet congestion_control = settings_in({Scope::kCongestionControl});
  const Reading<KnobDirectory> directory = find_knobs(context);
  const Reading<std::vector<Knob>> knobs =
      directory ? read_knobs(context, *directory) : directory.error();
  if (!knobs) {
    plan.lack(congestion_control, knobs.error());
    return;
  }
  WriteFiles action{.configfs_directory = directory->configfs};
  SettingSet serves = compare_knobs(*knobs, *directory, action, plan);
  const auto path_of = [&](const DcqcnParameter& parameter) {
    return directory->file(parameter.vendor_name, parameter.name);
  };
  for (const auto& [path, value] : compare_dcqcn(context, {path_of, directory->configfs}, plan)) {
    action.writes.push_back({path, in_hex(value)});
  }
  const bool is_staged = !directory->configfs.empty();
  if (is_staged) {
    distrust_staged_values(serves, plan);
    action.writes.push_back({directory->path + "/apply", in_hex(1)});
  }
  std::ranges::copy_if(congestion_control, std::inserter(serves, serves.end()),
                       [&](Setting setting) { return plan.drifted(setting); });
  if (!serves.empty()) {
    plan.add_step({.description = "set bnxt_re's congestion control and marking",
                   .action = action,
                   .serves = serves,
                   .is_staged = is_staged});
  }
}

}  // namespace rdma_qos
