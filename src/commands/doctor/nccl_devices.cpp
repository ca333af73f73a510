#include "commands/doctor/checks.hpp"
#include "commands/doctor/class_variables.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/sysfs.hpp"

namespace rdma_qos {
namespace {

/// As NCCL reads its list: "^" excludes, "=" asks for whole names, and ":1" is a port.
bool nccl_would_use(std::string_view list, const std::string& device, unsigned port) {
  const bool excludes = list.starts_with('^');
  list.remove_prefix(excludes ? 1 : 0);
  const bool is_exact = list.starts_with('=');
  const std::vector<std::string> items = split(list.substr(is_exact ? 1 : 0), ",");
  const auto matches = [&](const std::string& item) {
    const std::vector<std::string> parts = split(item, ":");
    return !parts.empty() && (is_exact ? device == parts[0] : device.starts_with(parts[0])) &&
           (parts.size() == 1 || parse_unsigned(parts[1]).value_or(port) == port);
  };
  return (items.empty() || std::ranges::any_of(items, matches)) != excludes;
}

void judge_device_list(const ClassVariable& variable, FindingList& findings) {
  const std::string directory = "/sys/class/infiniband/";
  const std::vector<std::string> devices = list_directory(directory);
  for (const std::string& device : devices) {
    for (const std::string& port : list_directory(directory + device + "/ports")) {
      if (nccl_would_use(variable.value, device,
                         static_cast<unsigned>(parse_unsigned(port).value_or(1)))) {
        return;
      }
    }
  }
  findings.push_back(
      {Finding::Level::kWarning, "nccl_hca", variable.source,
       fmt::format("{}={} matches none of {}", variable.name, variable.value, join(devices, ", ")),
       "NCCL then falls back to TCP without a word", "take the value that rdma-qosd --env prints"});
}

void judge_gid_index(Kernel& kernel, const ClassVariable& variable, const Member& member,
                     FindingList& findings) {
  const std::string port = member.nic.rdma.value().port_path();
  Result<std::vector<RoceV2Gid>> gids = list_roce_v2_gids(kernel, port);
  if (!gids) {
    return;
  }
  const long long number = std::strtoll(variable.value.c_str(), nullptr, 0);
  const std::string index = std::to_string(number);
  const bool is_v2 = contains(*gids, number, &RoceV2Gid::index);
  std::erase_if(*gids, [](const RoceV2Gid& gid) { return !gid.is_routable; });
  const bool is_v1 = !is_v2 && read_file(port + "/gid_attrs/types/" + index);
  if (contains(*gids, number, &RoceV2Gid::index) ||
      (is_v1 && member.desired.roce_mode() == RoceMode::kV1)) {
    return;
  }
  const char* const slot = is_v2                                  ? "link-local"
                           : is_v1                                ? "RoCE v1"
                           : path_exists(port + "/gids/" + index) ? "empty"
                                                                  : "past the end of the table";
  findings.push_back(
      {Finding::Level::kWarning, "nccl_gid_index", member.nic.name(),
       fmt::format("{}={} in {}, and that GID is {}", variable.name, variable.value,
                   variable.source, slot),
       "NCCL uses the index unchecked, and its connections fail or cannot be routed",
       "unset it, and NCCL 2.21 or later finds the GID itself; " +
           (gids->empty() ? "the port needs an address first"
                          : "today " + join(*gids, " or ", &RoceV2Gid::index) + " would do")});
}

}  // namespace

FindingList check_nccl_devices(const CheckContext& host) {
  FindingList unread_files;
  FindingList findings;
  const std::vector<const Member*> members = chosen_members_of(host);
  const std::vector<ClassVariable> variables = class_variables_in_force(unread_files);
  const auto list = std::ranges::find(variables, kHcaVariable, &ClassVariable::name);
  for (const ClassVariable& variable : variables) {
    if (variable.name == kHcaVariable && !members.empty()) {
      judge_device_list(variable, findings);
    }
    for (const Member* member : members) {
      const std::optional<RdmaPort>& rdma = member->nic.rdma;
      if (variable.name == kGidVariable && !variable.asks_for_default() && rdma &&
          !rdma->is_in_pod() && !rdma->is_raw &&
          (list == variables.end() || nccl_would_use(list->value, rdma->device, rdma->port))) {
        judge_gid_index(host.kernel, variable, *member, findings);
      }
    }
  }
  return findings;
}

}  // namespace rdma_qos
