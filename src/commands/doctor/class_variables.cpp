#include "commands/doctor/class_variables.hpp"

#include <unistd.h>

#include <map>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

bool names_a_traffic_class(std::string_view name) {
  // UCX also takes the name of one transport in place of IB.
  return name == "NCCL_IB_TC" || name == "NCCL_IB_FIFO_TC" || name == "NVSHMEM_IB_TRAFFIC_CLASS" ||
         (name.starts_with("UCX_") && name.ends_with("_TRAFFIC_CLASS"));
}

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

}  // namespace

Result<std::vector<ClassVariable>> class_variables_in_nccl_conf() {
  const Result<std::string> text = read_file(kNcclConfPath);
  if (!text) {
    return text.error();
  }
  return class_variables_among(split(*text, "\n"), kNcclConfPath);
}

std::vector<ClassVariable> class_variables_in_environment() {
  std::vector<std::string> assignments;
  for (char** entry = ::environ; entry != nullptr && *entry != nullptr; ++entry) {
    assignments.emplace_back(*entry);
  }
  return class_variables_among(assignments, "environment");
}

}  // namespace rdma_qos
