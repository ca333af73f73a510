#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "commands/doctor/class_variables.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/gpu/gpu.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kOverrideEffect =
    "the ToS override replaces the class of ordinary queue pairs, but not of those that a GPU or "
    "DevX makes";

/// What UCX sends on RoCE v2 unless told otherwise.
constexpr Tos kUcxDefault{106};

struct GroupClass {
  Tos tos;
  /// The override was read, and is on, for every port.
  bool is_forced = true;
};

using GroupClasses = std::map<std::string, GroupClass>;

GroupClasses group_classes_of(const CheckContext& host) {
  GroupClasses classes;
  for (const Member* member : chosen_members_of(host)) {
    if (const std::optional<Tos> tos = member->desired.tos()) {
      const Value forced = reported_for(host, *member).actual(Setting::kForceTos);
      GroupClass& group = classes.try_emplace(member->group, GroupClass{*tos}).first->second;
      group.is_forced = group.is_forced && std::holds_alternative<Tos>(forced);
    }
  }
  return classes;
}

/// "160 (DSCP 40) for group gpu, or 64 (DSCP 16) for group storage".
std::string describe_group_classes(const GroupClasses& classes) {
  return join(classes, ", or ", [](const auto& group) {
    return fmt::format("{} (DSCP {}) for group {}", group.second.tos.value(),
                       dscp_of(group.second.tos).value(), group.first);
  });
}

template <typename Predicate>
std::vector<std::string> group_names_where(const GroupClasses& classes, Predicate predicate) {
  std::vector<std::string> names;
  for (const auto& [name, group] : classes) {
    if (predicate(group)) {
      names.push_back(name);
    }
  }
  return names;
}

bool all_groups_force(const GroupClasses& classes) {
  return std::ranges::all_of(classes, [](const auto& entry) { return entry.second.is_forced; });
}

void judge_class_variable(const ClassVariable& variable, const GroupClasses& classes,
                          FindingList& findings) {
  const std::string assignment = variable.name + "=" + variable.value;
  const std::string fix = "set " + variable.name + " to " + describe_group_classes(classes);
  const std::optional<Tos> tos = variable.tos();
  if (!tos) {
    findings.push_back({Finding::Level::kWarning, "application_class", variable.source,
                        assignment + " is not a number from 0 to 255",
                        "the library may refuse it, or send with another class", fix});
    return;
  }
  const auto agrees = [&](const GroupClass& group) { return dscp_of(group.tos) == dscp_of(*tos); };
  const std::string seen = fmt::format("{} is DSCP {}", assignment, dscp_of(*tos).value());
  // Nothing says which group an application uses, and NCCL's control messages are meant to differ.
  if (variable.name == "NCCL_IB_FIFO_TC" || !group_names_where(classes, agrees).empty()) {
    const std::vector<std::string> overriding = group_names_where(
        classes, [&](const GroupClass& group) { return group.is_forced && !agrees(group); });
    if (!overriding.empty()) {
      findings.push_back({Finding::Level::kAdvice, "tos_override", variable.source,
                          seen + ", but another is forced in group " + join(overriding, ", "),
                          kOverrideEffect,
                          "if the variable is meant for those ports, set force_tos: false there"});
    }
    return;
  }
  const bool is_bare_dscp = !group_names_where(classes, [&](const GroupClass& group) {
                               return dscp_of(group.tos).value() == tos->value();
                             }).empty();
  findings.push_back(
      {Finding::Level::kWarning, "application_class", variable.source,
       fmt::format("{}, but the profile has {}{}", seen, describe_group_classes(classes),
                   is_bare_dscp ? "; the variable takes the whole ToS byte, DSCP times 4" : ""),
       all_groups_force(classes)
           ? fmt::format("{}; those send outside the RDMA priority", kOverrideEffect)
           : "nothing overrides it, so the application sends outside the RDMA priority",
       fix});
}

/// `sign` is what says that the library is in use.
void advise_on_unset_class(const std::string& sign, const std::string& name,
                           const GroupClasses& classes, FindingList& findings) {
  findings.push_back(
      {Finding::Level::kAdvice, "application_class", "",
       fmt::format("{}, and {} is set neither in a file nor in this environment", sign, name),
       all_groups_force(classes)
           ? fmt::format("{}; those ask for class 0 unless told otherwise", kOverrideEffect)
           : "the library does not use rdma_cm and nothing overrides it, so it asks for class 0",
       "unless the jobs do, set NCCL_IB_TC, UCX_IB_TRAFFIC_CLASS and NVSHMEM_IB_TRAFFIC_CLASS to " +
           describe_group_classes(classes)});
}

void judge_ucx_default(const std::string& source, const GroupClasses& classes,
                       FindingList& findings) {
  const auto agrees = [](const GroupClass& group) {
    return dscp_of(group.tos) == dscp_of(kUcxDefault);
  };
  if (group_names_where(classes, agrees).empty()) {
    const bool is_forced = all_groups_force(classes);
    findings.push_back(
        {is_forced ? Finding::Level::kAdvice : Finding::Level::kWarning, "application_class",
         source,
         "UCX is left to choose its class, which is 106 (DSCP 26), but the profile has " +
             describe_group_classes(classes),
         is_forced ? fmt::format("{}; only a recent UCX follows it", kOverrideEffect)
                   : "nothing overrides it, so UCX sends outside the RDMA priority",
         "set UCX_IB_TRAFFIC_CLASS to " + describe_group_classes(classes)});
  }
}

}  // namespace

FindingList check_applications(const CheckContext& host) {
  const GroupClasses classes = group_classes_of(host);
  FindingList findings;
  if (classes.empty()) {
    return findings;
  }
  std::vector<ClassVariable> variables = class_variables_in_force(findings);
  const bool has_unread_file = !findings.empty();
  const std::vector<std::string> libraries = transformed(variables, &ClassVariable::library);
  std::erase_if(variables, [](const ClassVariable& variable) { return !variable.is_class(); });
  std::vector<std::string> given;
  for (const ClassVariable& variable : variables) {
    if (!variable.asks_for_default()) {
      given.push_back(variable.name);
      judge_class_variable(variable, classes, findings);
    } else if (variable.is_for_ucx()) {
      judge_ucx_default(variable.source, classes, findings);
    }
  }
  if (!contains(variables, true, &ClassVariable::is_for_ucx) &&
      (contains(libraries, "UCX") || path_exists("/usr/bin/ucx_info"))) {
    judge_ucx_default("", classes, findings);
  }
  if (!has_unread_file && !contains(given, "NCCL_IB_TC") &&
      std::ranges::any_of(list_pci_devices(), is_compute_gpu)) {
    advise_on_unset_class("this host has a GPU", "NCCL_IB_TC", classes, findings);
  }
  if (contains(libraries, "NVSHMEM") && !contains(given, "NVSHMEM_IB_TRAFFIC_CLASS")) {
    advise_on_unset_class("NVSHMEM has other variables", "NVSHMEM_IB_TRAFFIC_CLASS", classes,
                          findings);
  }
  return findings;
}

}  // namespace rdma_qos
