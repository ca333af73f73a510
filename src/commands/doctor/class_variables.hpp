#pragma once

#include "commands/doctor/diagnosis.hpp"

namespace rdma_qos {

inline constexpr std::string_view kHcaVariable = "NCCL_IB_HCA";
inline constexpr std::string_view kGidVariable = "NCCL_IB_GID_INDEX";

/// One of those two, or a variable that tells NCCL, RCCL, UCX or NVSHMEM which class to send.
struct ClassVariable {
  /// A file's path, or "environment".
  std::string source;
  std::string name;
  std::string value;

  bool is_for_ucx() const { return name.starts_with("UCX_"); }
  /// As its library reads it; empty if that is no ToS.
  std::optional<Tos> tos() const;
  bool asks_for_default() const { return value.empty() || value == (is_for_ucx() ? "auto" : "-1"); }

  bool operator==(const ClassVariable&) const = default;
};

/// Those that a library would use, and not those that are overridden. A file that cannot be read
/// adds a finding.
std::vector<ClassVariable> class_variables_in_force(FindingList& findings);

}  // namespace rdma_qos
