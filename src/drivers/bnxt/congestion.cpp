#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/drivers/bnxt/bnxt.hpp"
#include "rdma_qos/drivers/common/dcqcn.hpp"
#include "rdma_qos/drivers/common/debugfs.hpp"
#include "rdma_qos/drivers/common/rdma_cm.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kBnxtConfigfs = "/sys/kernel/config/bnxt_re";
constexpr std::uint64_t kEct1 = 1;

/// One file, the setting that it is part of, and what the profile makes of it.
struct Knob {
  Setting setting;
  std::string configfs_name;
  /// Empty if debugfs has no such file.
  std::string debugfs_name;
  std::optional<std::uint64_t> desired;
};

template <typename T>
std::optional<std::uint64_t> number_if(bool wanted, const T& number) {
  return wanted ? std::optional<std::uint64_t>(number) : std::nullopt;
}

std::string saved_name_of(const Knob& knob) {
  return "bnxt_re." + knob.configfs_name;
}

void aim_at_originals(std::vector<Knob>& knobs, const Targets& targets) {
  for (Knob& knob : knobs) {
    knob.desired = targets.originals.number(saved_name_of(knob));
    // Under PCP trust the map has no row, and yet its knobs were changed.
    if (knob.setting == Setting::kDscpMap && !targets.dscp_map) {
      knob.setting = Setting::kTrust;
    }
  }
}

std::vector<Knob> knobs_for(const Targets& targets, const BnxtCongestion& snapshot) {
  const TrafficMarking rdma = targets.rdma.value_or(TrafficMarking{});
  const TrafficMarking cnp = targets.cnp.value_or(TrafficMarking{});
  const bool marks_rdma = targets.rdma && targets.dscp_map;
  std::vector<Knob> knobs{
      {Setting::kEcnRp, "ecn_enable", "enable_cc",
       number_if(targets.ecn.has_value(), wants_device_ecn(targets))},
      {Setting::kEcnRp, "ecn_marking", "tos_ecn", number_if(wants_device_ecn(targets), kEct1)},
      {Setting::kTrust, "disable_prio_vlan_tx", "",
       number_if(targets.trust.has_value(), targets.trust == Trust::kDscp)},
      {Setting::kDscpMap, "roce_prio", "", number_if(marks_rdma, rdma.priority.value())},
      {Setting::kDscpMap, "roce_dscp", "tos_dscp", number_if(marks_rdma, rdma.dscp.value())},
      {Setting::kCnpPriority, "cnp_prio", "alt_vlan_pcp",
       number_if(targets.cnp.has_value(), cnp.priority.value())},
      {Setting::kCnpDscp, "cnp_dscp", "alt_vlan_dscp",
       number_if(targets.cnp.has_value(), cnp.dscp.value())}};
  std::erase_if(knobs, [&](const Knob& knob) {
    return snapshot.configfs_directory.empty() && knob.debugfs_name.empty();
  });
  if (!targets.originals.empty()) {
    aim_at_originals(knobs, targets);
  }
  return knobs;
}

std::string bnxt_file(const BnxtCongestion& snapshot, std::string_view configfs_name,
                      std::string_view debugfs_name) {
  return fmt::format("{}/{}", snapshot.directory,
                     snapshot.configfs_directory.empty() ? debugfs_name : configfs_name);
}

DcqcnFiles bnxt_dcqcn_files(const BnxtCongestion& snapshot) {
  return {[&snapshot](const DcqcnParameter& parameter) {
            return bnxt_file(snapshot, parameter.vendor_name, parameter.name);
          },
          snapshot.configfs_directory};
}

/// One release parses every number as hex, and the others follow C. The prefix suits both.
std::string in_hex(std::uint64_t number) {
  return fmt::format("{:#x}", number);
}

}  // namespace

BnxtCongestion read_bnxt_congestion(const ReadContext& context) {
  const std::optional<RdmaPort>& rdma = context.nic.rdma;
  if (!rdma) {
    return {no_rdma_device(), no_rdma_device()};
  }
  BnxtCongestion snapshot;
  if (path_exists(kBnxtConfigfs)) {
    snapshot.configfs_directory = fmt::format("{}/{}", kBnxtConfigfs, rdma->device);
    snapshot.directory = fmt::format("{}/ports/{}/cc", snapshot.configfs_directory, rdma->port);
  } else {
    snapshot.directory =
        fmt::format("{}/bnxt_re/{}/cc_config", kDebugfs, base_name(rdma->function_path));
    ReadError neither =
        unsupported("this bnxt_re shows its congestion control neither in configfs nor in debugfs",
                    "use Broadcom's driver or a newer kernel, or list it under optional");
    neither.awaited = AwaitedPath{kBnxtConfigfs, false};
    if (const std::optional<ReadError> gap =
            debugfs_error(snapshot.directory, context.nic, neither)) {
      return {*gap, *gap};
    }
  }

  std::vector<Knob> knobs = knobs_for(context.targets, snapshot);
  std::erase_if(knobs, [&](const Knob& knob) { return !context.wants(knob.desired); });
  std::vector<std::string> paths;
  paths.reserve(knobs.size());
  for (const Knob& knob : knobs) {
    paths.push_back(bnxt_file(snapshot, knob.configfs_name, knob.debugfs_name));
  }
  if (const Result<std::vector<std::uint64_t>> numbers =
          read_numbers(context.kernel, paths, snapshot.configfs_directory)) {
    snapshot.values = std::map<std::string, std::uint64_t>{};
    for (std::size_t index = 0; index < knobs.size(); ++index) {
      snapshot.values->emplace(knobs[index].configfs_name, (*numbers)[index]);
    }
  } else {
    snapshot.values = read_error_of(numbers.error());
  }
  snapshot.dcqcn = read_dcqcn(context, bnxt_dcqcn_files(snapshot));
  return snapshot;
}

void plan_bnxt_congestion(const BnxtCongestion& snapshot, PlanBuilder& plan) {
  if (!snapshot.values) {
    plan_absent_congestion_control(snapshot.values.error(), plan);
    return;
  }
  const Targets& targets = plan.targets();
  const auto value_of = [&](const std::string& name) -> Result<std::uint64_t> {
    const auto found = snapshot.values->find(name);
    return found != snapshot.values->end() ? Result<std::uint64_t>(found->second)
                                           : Error{ENODATA, name + " was not read"};
  };
  compare_device_ecn(reading_of(value_of("ecn_enable")), plan);
  plan.compare(Setting::kCnpDscp, cnp_dscp_of(targets),
               bounded_reading<Dscp>(value_of("cnp_dscp")));
  plan.compare(Setting::kCnpPriority, cnp_priority_of(targets),
               bounded_reading<Priority>(value_of("cnp_prio")));

  const bool is_staged = !snapshot.configfs_directory.empty();
  WriteFiles action{.configfs_directory = snapshot.configfs_directory};
  SettingSet serves;
  for (const Knob& knob : knobs_for(targets, snapshot)) {
    if (knob.desired) {
      plan.note(saved_name_of(knob), *value_of(knob.configfs_name));
    }
    if (knob.desired && *value_of(knob.configfs_name) != *knob.desired) {
      plan.add_difference(knob.setting,
                          fmt::format("bnxt_re's {} is {}, and should be {}", knob.configfs_name,
                                      *value_of(knob.configfs_name), *knob.desired));
      if (plan.drifted(knob.setting)) {
        action.writes.push_back({bnxt_file(snapshot, knob.configfs_name, knob.debugfs_name),
                                 in_hex(*knob.desired), true});
        serves.insert(knob.setting);
      }
    }
  }
  for (const auto& [path, value] :
       compare_dcqcn(snapshot.dcqcn, bnxt_dcqcn_files(snapshot), plan)) {
    action.writes.push_back({path, in_hex(value)});
  }
  for (const Setting setting : all_settings()) {
    if (is_staged && plan.prior().unapplied.contains(setting)) {
      plan.mark_unverified(setting, "its value was staged, and never applied");
    }
    const bool is_congestion_control = scope_of(setting) == Scope::kCongestionControl;
    if (is_staged && is_congestion_control) {
      plan.mark_from_driver(setting);
      if (plan.app_table() != AppTableState::kValid) {
        plan.mark_unverified(
            setting, "after a firmware reset the driver shows values that the firmware has lost");
      }
    }
    if (plan.drifted(setting) &&
        (is_congestion_control || (is_staged && plan.prior().unapplied.contains(setting)))) {
      serves.insert(setting);
    }
  }
  if (serves.empty()) {
    return;
  }
  if (is_staged) {
    action.writes.push_back({snapshot.directory + "/apply", in_hex(1)});
  }
  plan.add_step({.description = "set bnxt_re's congestion control and marking",
                 .action = action,
                 .serves = serves,
                 .is_staged = is_staged});
}

}  // namespace rdma_qos
