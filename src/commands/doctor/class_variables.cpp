#include "commands/doctor/class_variables.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <map>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

using ClassVariables = std::map<std::string, ClassVariable>;

bool is_of_interest(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"NCCL_IB_TC", "NCCL_IB_FIFO_TC", "NCCL_GIN_IB_TC", "NCCL_IB_HCA", "NCCL_IB_GID_INDEX",
       "UCX_NET_DEVICES", "UCX_IB_GID_INDEX", "NVSHMEM_IB_TRAFFIC_CLASS", "NVSHMEM_HCA_LIST",
       "NVSHMEM_HCA_PE_MAPPING", "NVSHMEM_IB_GID_INDEX"});
  // UCX also takes the name of one transport in place of IB.
  return contains(kNames, name) || (name.starts_with("UCX_") && name.ends_with("_TRAFFIC_CLASS"));
}

/// The first assignment of a name wins.
void add_assignments(const std::vector<std::string>& lines, const std::string& source,
                     ClassVariables& variables) {
  for (const std::string_view line : lines) {
    const std::size_t equals = line.find('=');
    const std::string_view left = line.substr(0, equals);
    // ucx.conf is an INI file, which may have blanks around a name. NCCL's files may not.
    const std::string name(source.ends_with("ucx.conf") ? trim(left) : left);
    if (equals != std::string::npos && is_of_interest(name)) {
      variables.emplace(name,
                        ClassVariable{source, name, std::string(trim(line.substr(equals + 1)))});
    }
  }
}

/// For each library, its files, the strongest first.
std::vector<std::vector<std::string>> configuration_files() {
  const std::string home(environment_variable("HOME"));
  const std::string chosen(environment_variable("NCCL_CONF_FILE"));
  const std::string ucx_directory(environment_variable("UCX_CONFIG_DIR"));
  return {{chosen.empty() ? home + "/.nccl.conf" : chosen, "/etc/nccl.conf"},
          {chosen.empty() ? home + "/.rccl.conf" : chosen, "/etc/rccl.conf"},
          {ucx_directory + "/ucx.conf", home + "/ucx.conf", "/etc/ucx/ucx.conf"}};
}

}  // namespace

std::optional<Tos> ClassVariable::tos() const {
  if (!name.starts_with("NCCL_")) {
    const std::optional<std::uint64_t> number = parse_unsigned(value);
    return number ? Tos::from(*number) : std::nullopt;
  }
  // NCCL takes 0106 for octal, and passes over what follows a number.
  char* end = nullptr;
  const std::uint64_t number = std::strtoull(value.c_str(), &end, 0);
  return end != value.c_str() ? Tos::from(number) : std::nullopt;
}

std::vector<ClassVariable> class_variables_in_force(FindingList& findings) {
  std::vector<ClassVariable> in_force;
  for (const std::vector<std::string>& paths : configuration_files()) {
    ClassVariables variables;
    add_assignments(whole_environment(), "environment", variables);
    for (const std::string& path : paths) {
      const Result<std::string> text = read_file(path);
      std::vector<std::string> lines = split(text.value_or(""), "\n");
      if (path.ends_with("ucx.conf")) {
        std::ranges::reverse(lines);
      }
      add_assignments(lines, path, variables);
      // Files in another user's home do not apply to this user's jobs.
      if (!text && !text.failed_with(ENOENT) && path.starts_with("/etc/")) {
        findings.push_back({Finding::Level::kUnknown, "application_class", path,
                            text.error().message,
                            "it may give applications another class than the profile",
                            "make it a file that all can read"});
      }
    }
    for (const auto& [name, variable] : variables) {
      if (!contains(in_force, variable)) {
        in_force.push_back(variable);
      }
    }
  }
  return in_force;
}

}  // namespace rdma_qos
