#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "commands/doctor/class_variables.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/sysfs.hpp"

namespace rdma_qos {
namespace {

/// A list of RDMA ports, as its library reads it. In each, a leading "^" excludes.
class LibraryDeviceList {
 public:
  explicit LibraryDeviceList(const ClassVariable& variable)
      : excludes_(variable.value.starts_with('^')), needs_port_(variable.is_for_ucx()) {
    std::string_view list = std::string_view(variable.value).substr(excludes_ ? 1 : 0);
    // Only NCCL takes a name for a prefix, and not after "=".
    if (variable.library() == "NCCL") {
      takes_prefixes_ = !list.starts_with('=');
      list.remove_prefix(takes_prefixes_ ? 0 : 1);
    }
    items_ = split(list, ",");
  }

  [[nodiscard]] bool selects(const RdmaPort& port) const {
    const auto names_it = [&](const std::string& item) { return names(item, port); };
    return (items_.empty() || std::ranges::any_of(items_, names_it)) != excludes_;
  }

  /// The items that ask for something that is not there.
  [[nodiscard]] std::vector<std::string> absent_among(const std::vector<RdmaPort>& ports) const {
    std::vector<std::string> absent = items_;
    std::erase_if(absent, [&](const std::string& item) {
      // UCX also takes an interface, for TCP.
      return excludes_ || (needs_port_ && path_exists("/sys/class/net/" + item)) ||
             std::ranges::any_of(ports, [&](const RdmaPort& port) { return names(item, port); });
    });
    return absent;
  }

 private:
  [[nodiscard]] bool names(const std::string& item, const RdmaPort& port) const {
    const std::vector<std::string> parts = split(item, ":");
    return !parts.empty() &&
           (takes_prefixes_ ? port.device.starts_with(parts[0]) : port.device == parts[0]) &&
           (parts.size() == 1 ? !needs_port_
                              : parse_unsigned(parts[1]).value_or(port.port) == port.port);
  }

  bool excludes_;
  bool needs_port_;
  bool takes_prefixes_ = false;
  std::vector<std::string> items_;
};

/// All that a library sees, InfiniBand's too.
std::vector<RdmaPort> list_verbs_ports() {
  const std::string directory = "/sys/class/infiniband/";
  std::vector<RdmaPort> ports;
  for (const std::string& device : list_directory(directory)) {
    for (const std::string& port : list_directory(directory + device + "/ports")) {
      ports.push_back({device, static_cast<unsigned>(parse_unsigned(port).value_or(1))});
    }
  }
  return ports;
}

bool is_usable_by_libraries(const std::optional<RdmaPort>& rdma) {
  return rdma && !rdma->is_in_pod() && !rdma->is_raw;
}

/// The RoCE ports that no group makes lossless. Libraries pass over those that are down.
std::vector<std::string> unmanaged_ports_in(const LibraryDeviceList& list,
                                            const std::vector<Member>& members) {
  std::vector<std::string> names;
  for (const Member& member : members) {
    const auto manages_it = [&](const Member& other) {
      return other.is_in_group() && other.nic.rdma == member.nic.rdma;
    };
    if (const std::optional<RdmaPort>& rdma = member.nic.rdma;
        is_usable_by_libraries(rdma) && list.selects(rdma.value()) &&
        std::ranges::none_of(members, manages_it) &&
        !trim(read_file(rdma.value().port_path() + "/state").value_or("")).ends_with("DOWN")) {
      names.push_back(fmt::format("{} ({})", rdma.value().device, member.nic.name()));
    }
  }
  return names;
}

void judge_device_list(const CheckContext& host, const ClassVariable& variable,
                       FindingList& findings) {
  const auto warn = [&](const std::string& seen, const char* why) {
    findings.push_back(
        {Finding::Level::kWarning, lower_case(variable.library()) + "_hca", variable.source,
         fmt::format("{}={} {}", variable.name, variable.value, seen), why,
         fmt::format("name the ports that rdma-qosd --env prints in {}",
                     variable.library() == "NCCL" ? variable.name : "UCX_NET_DEVICES")});
  };
  const LibraryDeviceList list(variable);
  const std::vector<RdmaPort> ports = list_verbs_ports();
  if (std::ranges::none_of(ports, [&](const RdmaPort& port) { return list.selects(port); })) {
    warn("matches none of " + join(ports, ", ",
                                   [](const RdmaPort& port) {
                                     return fmt::format("{}:{}", port.device, port.port);
                                   }),
         "the job then fails, or falls back to TCP");
  } else if (const std::vector<std::string> absent = list.absent_among(ports); !absent.empty()) {
    warn("names " + join(absent, ", ") + ", which this host lacks",
         "the job runs on fewer ports than were meant");
  }
  if (const std::vector<std::string> lossy = unmanaged_ports_in(list, host.assignment.members);
      !lossy.empty()) {
    warn("selects " + join(lossy, ", ") + ", which no group manages",
         "part of the job's traffic takes a port that may not be lossless");
  }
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
      {Finding::Level::kWarning, lower_case(variable.library()) + "_gid_index", member.nic.name(),
       fmt::format("{}={} in {}, and that GID is {}", variable.name, variable.value,
                   variable.source, slot),
       "the library uses the index unchecked, and its connections fail or cannot be routed",
       fmt::format(
           "unset it, and {} finds the GID itself; ",
           variable.library() == "NCCL" ? "NCCL 2.21 or later" : "a recent " + variable.library()) +
           (gids->empty() ? "the port needs an address first"
                          : "today " + join(*gids, " or ", &RoceV2Gid::index) + " would do")});
}

}  // namespace

FindingList check_library_devices(const CheckContext& host) {
  FindingList unread_files;
  FindingList findings;
  const std::vector<const Member*> members = chosen_members_of(host);
  std::vector<ClassVariable> variables = class_variables_in_force(unread_files);
  std::erase_if(variables, std::mem_fn(&ClassVariable::asks_for_default));
  // NVSHMEM reads its mapping only if it has no list.
  const bool ignores_mapping = contains(variables, "NVSHMEM_HCA_LIST", &ClassVariable::name);
  std::map<std::string, LibraryDeviceList> lists;
  for (const ClassVariable& variable : variables) {
    if (!variable.is_class() && !variable.is_gid_index() && !members.empty() &&
        !(ignores_mapping && variable.name == "NVSHMEM_HCA_PE_MAPPING")) {
      judge_device_list(host, variable, findings);
      lists.emplace(variable.library(), variable);
    }
  }
  for (const ClassVariable& variable : variables) {
    const auto list = lists.find(variable.library());
    for (const Member* member : members) {
      if (variable.is_gid_index() && is_usable_by_libraries(member->nic.rdma) &&
          (list == lists.end() || list->second.selects(member->nic.rdma.value()))) {
        judge_gid_index(host.kernel, variable, *member, findings);
      }
    }
  }
  return findings;
}

}  // namespace rdma_qos
