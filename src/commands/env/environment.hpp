#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/model/qos.hpp"

namespace rdma_qos {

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

/// Whether a name can stand in the applications' lists, which have no way to quote one.
bool is_listable(const std::string& device);

/// For `eval` in any POSIX shell.
std::string environment_as_shell(const ApplicationClass& wanted);
std::string environment_as_json(const ApplicationClass& wanted);

}  // namespace rdma_qos
