#include "commands/capture/description.hpp"

namespace rdma_qos {
namespace {

/// Leaves a setting to someone else.
Group without(Group group, Setting setting) {
  const SettingInfo& info = info_of(setting);
  if (info.key == "rdma") {
    // What it gave a default to is written out.
    group.settings[Setting::kPfc] = desired_of(group).value(Setting::kPfc);
    group.settings.erase(Setting::kForceTos);
    group.ecn.keep = !group.ecn.value;
    group.rdma = {.keep = true};
  } else if (info.key == "cnp") {
    group.cnp = {.keep = true};
  } else if (info.key == "ecn") {
    group.ecn = {.keep = true};
  } else if (info.has_default) {
    group.settings[setting] = kKeep;
  } else {
    group.settings.erase(setting);
  }
  if (setting == Setting::kTrust) {
    group.settings.erase(Setting::kDscpMap);
  }
  return group;
}

}  // namespace

std::vector<Group> fallback_groups(const Group& group, Setting setting) {
  std::vector<Group> fallbacks;
  // Some drivers derive table entries and classes from the RDMA marking.
  if (setting == Setting::kDscpMap && !group.rdma.keep) {
    Group unmarked = without(group, Setting::kCmaRoceTos);
    if (const std::optional<DscpRules> rules = desired_of(group).dscp_map()) {
      unmarked.settings[Setting::kDscpMap] = *rules;
      fallbacks.push_back(unmarked);
    }
  }
  fallbacks.push_back(without(group, setting));
  return fallbacks;
}

}  // namespace rdma_qos
