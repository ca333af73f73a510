#include <algorithm>
#include <cerrno>
#include <map>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/gpu/gpu.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kOverrideEffect =
    "the ToS override replaces the class of ordinary queue pairs, but not of those that a GPU or "
    "DevX makes";

constexpr const char* kNcclConfPath = "/etc/nccl.conf";

/// A variable that tells NCCL, UCX or NVSHMEM which traffic class to send.
struct ClassVariable {
  /// A file's path, or "environment".
  std::string source;
  std::string name;
  std::string value;
};

bool names_a_traffic_class(std::string_view name) {
  // UCX also takes the name of one transport in place of IB.
  return name == "NCCL_IB_TC" || name == "NCCL_IB_FIFO_TC" || name == "NVSHMEM_IB_TRAFFIC_CLASS" ||
         (name.starts_with("UCX_") && name.ends_with("_TRAFFIC_CLASS"));
}

/// Leaves out a value that asks for the library's default.
std::vector<ClassVariable> class_variables_among(const std::vector<std::string>& assignments,
                                                 const std::string& source) {
  std::map<std::string, std::string> values;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals != std::string::npos && names_a_traffic_class(assignment.substr(0, equals))) {
      values[assignment.substr(0, equals)] = trim(std::string_view(assignment).substr(equals + 1));
    }
  }
  std::vector<ClassVariable> variables;
  for (const auto& [name, value] : values) {
    const std::string_view automatic = name.starts_with("UCX_") ? "auto" : "-1";
    if (!value.empty() && value != automatic) {
      variables.push_back({source, name, value});
    }
  }
  return variables;
}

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
  const std::optional<std::uint64_t> number = parse_unsigned(variable.value);
  const std::optional<Tos> tos = number ? Tos::from(*number) : std::nullopt;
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

void advise_on_unset_class(const GroupClasses& classes, FindingList& findings) {
  if (std::ranges::any_of(list_pci_devices(), is_compute_gpu)) {
    findings.push_back(
        {Finding::Level::kAdvice, "application_class", "",
         "this host has a GPU, and NCCL_IB_TC is set neither in /etc/nccl.conf nor in this "
         "environment",
         all_groups_force(classes)
             ? fmt::format("{}; those send class 0 unless told otherwise", kOverrideEffect)
             : "NCCL does not use rdma_cm and nothing overrides it, so it sends class 0",
         "unless the jobs do, set NCCL_IB_TC, UCX_IB_TRAFFIC_CLASS and NVSHMEM_IB_TRAFFIC_CLASS "
         "to " +
             describe_group_classes(classes)});
  }
}

}  // namespace

FindingList check_applications(const CheckContext& host) {
  const GroupClasses classes = group_classes_of(host);
  FindingList findings;
  if (classes.empty()) {
    return findings;
  }
  std::vector<ClassVariable> variables = class_variables_among(whole_environment(), "environment");
  const Result<std::vector<ClassVariable>> in_file =
      read_file(kNcclConfPath).transform([](const std::string& text) {
        return class_variables_among(split(text, "\n"), kNcclConfPath);
      });
  if (in_file) {
    variables.insert(variables.begin(), in_file->begin(), in_file->end());
  } else if (!in_file.failed_with(ENOENT)) {
    findings.push_back({Finding::Level::kUnknown, "application_class", kNcclConfPath,
                        in_file.error().message, "it may give NCCL another class than the profile",
                        "make it a file that all can read"});
  }
  for (const ClassVariable& variable : variables) {
    judge_class_variable(variable, classes, findings);
  }
  if ((in_file || in_file.failed_with(ENOENT)) &&
      !contains(variables, "NCCL_IB_TC", &ClassVariable::name)) {
    advise_on_unset_class(classes, findings);
  }
  return findings;
}

FindingList check_gpus(const CheckContext& host) {
  return managed_members_of(host).empty() ? FindingList() : check_gpu_direct(host.kernel);
}

}  // namespace rdma_qos
