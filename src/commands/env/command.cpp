#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/model/json.hpp"
#include "rdma_qos/reconcile/job_class.hpp"

namespace rdma_qos {
namespace {

/// What an application has to be told to send in a group's class.
struct ApplicationClass {
  struct Port {
    std::string device;
    unsigned number = 1;

    bool operator==(const Port&) const = default;
  };

  std::string group;
  /// Empty if the group leaves the marking alone.
  std::optional<Tos> tos;
  /// Only where the VLAN tag decides the priority.
  std::optional<Priority> service_level;
  std::vector<Port> ports;
};

std::string port_list(const ApplicationClass& wanted, char before_number,
                      std::string_view separator) {
  return join(wanted.ports, separator, [&](const ApplicationClass::Port& port) {
    return fmt::format("{}{}{}", port.device, before_number, port.number);
  });
}

std::vector<std::pair<std::string, std::string>> variables_for(const ApplicationClass& wanted) {
  std::vector<std::pair<std::string, std::string>> variables;
  const auto add = [&](std::initializer_list<const char*> names, unsigned number) {
    for (const char* name : names) {
      variables.emplace_back(name, std::to_string(number));
    }
  };
  if (wanted.tos) {
    add({"NCCL_IB_TC", "UCX_IB_TRAFFIC_CLASS", "NVSHMEM_IB_TRAFFIC_CLASS"}, wanted.tos->value());
  }
  if (wanted.service_level) {
    add({"NCCL_IB_SL", "UCX_IB_SL", "NVSHMEM_IB_SL"}, wanted.service_level->value());
  }
  // An empty list would mean every device.
  if (!wanted.ports.empty()) {
    // Without the "=", NCCL takes roce1 for a prefix of roce10.
    variables.emplace_back("NCCL_IB_HCA", "=" + port_list(wanted, ':', ","));
    variables.emplace_back("UCX_NET_DEVICES", port_list(wanted, ':', ","));
  }
  return variables;
}

std::string shell_word(const std::string& text) {
  const bool is_number = text.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? text : "'" + escaped(text, "'", R"('\')") + "'";
}

/// Whether a name can stand in the applications' lists, which have no way to quote one.
bool is_listable(const std::string& device) {
  return printable(device) == device && device.find_first_of(",: ") == std::string::npos;
}

/// For `eval` in any POSIX shell.
std::string environment_as_shell(const ApplicationClass& wanted, Kernel& kernel) {
  std::string text;
  // Comments come last: an unquoted eval $(...) joins the lines, and one would swallow the rest.
  for (const auto& [name, value] : variables_for(wanted)) {
    text += fmt::format("export {}={}\n", name, shell_word(value));
  }
  text += fmt::format("# Group: {}\n", printable(wanted.group));
  if (!wanted.ports.empty() && is_storage_scale_here(kernel)) {
    text += fmt::format("# Storage Scale: verbsPorts \"{}\"\n# Storage Scale: verbsRdmaCm enable\n",
                        port_list(wanted, '/', " "));
  }
  if (wanted.tos && !wanted.ports.empty()) {
    const std::string level =
        wanted.service_level ? fmt::format(" --sl={}", wanted.service_level->value()) : "";
    text += fmt::format(
        "# perftest: -d {0} -i {1} --tclass={2}{3}\n# perftest with rdma_cm: -d {0} -R --tos={2}\n",
        wanted.ports.front().device, wanted.ports.front().number, wanted.tos->value(), level);
  }
  return text;
}

Json environment_as_json(const ApplicationClass& wanted) {
  Json document{{"schema", 1},
                {"group", wanted.group},
                {"variables", Json::object()},
                {"verbs_ports", port_list(wanted, '/', " ")}};
  for (const auto& [name, value] : variables_for(wanted)) {
    document["variables"][name] = value;
  }
  return document;
}

/// Returns what is missing from the list.
std::vector<std::string> list_ports(const Assignment& assignment, ApplicationClass& wanted) {
  std::vector<std::string> gaps;
  for (const Member& member : assignment.members) {
    const std::optional<RdmaPort>& rdma = member.nic.rdma;
    if (member.group != wanted.group || only_inherits(member, assignment) ||
        (rdma && (rdma->is_in_pod() || rdma->is_raw))) {
      continue;
    }
    if (!rdma) {
      gaps.push_back(member.nic.name() + " has no RDMA device");
    } else if (!is_listable(rdma->device)) {
      gaps.push_back(fmt::format("no application can be given the name \"{}\"", rdma->device));
    } else if (const ApplicationClass::Port port{rdma->device, rdma->port};
               !contains(wanted.ports, port)) {
      wanted.ports.push_back(port);
    }
  }
  append(gaps, absences_in(assignment, wanted.group));
  if (wanted.ports.empty() && gaps.empty()) {
    gaps.emplace_back("it has no RDMA device on this host");
  }
  return gaps;
}

}  // namespace

ExitCode env_command(const Options& options, const Profile& profile) {
  LinuxKernel kernel;
  const Result<GroupOnHost, ExitCode> scanned = scan_for_group(options, profile, kernel);
  if (!scanned) {
    return scanned.error();
  }
  const auto& [group, host] = *scanned;
  ApplicationClass wanted{.group = group.name};
  if (const auto job =
          class_for_jobs(group, host.assignment.members, StateDirectory(kRunDirectory))) {
    wanted.tos = job->tos;
    wanted.service_level = job->service_level;
    if (!job->lossy_ports.empty()) {
      log_message(Severity::kWarning,
                  fmt::format("a change has reached only some ports of group {}, so no class is "
                              "lossless on all; this one is not on {}",
                              group.name, join(job->lossy_ports, ", ")));
    }
  } else {
    log_message(Severity::kInfo,
                fmt::format("group {} has rdma: keep, and so no traffic class", group.name));
  }
  const std::vector<std::string> gaps = list_ports(host.assignment, wanted);
  for (const std::string& gap : gaps) {
    log_message(Severity::kError, fmt::format("group {}: {}", group.name, gap));
  }
  fmt::print("{}", options.json ? json_with_meta(environment_as_json(wanted), options)
                                : environment_as_shell(wanted, kernel));
  return gaps.empty() ? ExitCode::kOk : ExitCode::kWrong;
}

}  // namespace rdma_qos
