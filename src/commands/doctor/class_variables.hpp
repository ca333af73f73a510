#pragma once

#include "commands/doctor/diagnosis.hpp"

namespace rdma_qos {

/// A variable that tells NCCL, RCCL, UCX or NVSHMEM which class, devices or GID to use.
struct ClassVariable {
  /// A file's path, or "environment".
  std::string source;
  std::string name;
  std::string value;

  /// "NCCL", "UCX" or "NVSHMEM".
  std::string library() const { return name.substr(0, name.find('_')); }
  bool is_for_ucx() const { return library() == "UCX"; }
  bool is_class() const { return name.ends_with("_TC") || name.ends_with("_TRAFFIC_CLASS"); }
  bool is_gid_index() const { return name.ends_with("_GID_INDEX"); }
  /// As its library reads it; empty if that is no ToS.
  std::optional<Tos> tos() const;
  bool asks_for_default() const {
    return value.empty() || (is_for_ucx() ? value == "auto" || value == "all" : value == "-1");
  }

  bool operator==(const ClassVariable&) const = default;
};

/// Those that a library would use, and not those that are overridden. A file that cannot be read
/// adds a finding.
std::vector<ClassVariable> class_variables_in_force(FindingList& findings);

}  // namespace rdma_qos
