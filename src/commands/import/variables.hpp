#pragma once

#include <map>
#include <string>
#include <string_view>

#include "rdma_qos/profile/diagnostics.hpp"

namespace rdma_qos::import_detail {

using profile_detail::Position;

struct Variable {
  std::string value;
  /// Of the assignment; line 0 in the environment.
  Position position;
  /// Why the value cannot be known without running the script; empty if it is known.
  std::string doubt;
  /// The NAME of a ${NAME:-fallback} whose fallback was taken because the file does not set NAME.
  std::string assumed_unset;
};

using Variables = std::map<std::string, Variable, std::less<>>;

/// What the variables hold once the script has assigned them, starting from an empty environment.
Variables variables_of_script(std::string_view script);

/// Whether any variable that rdma-qos.sh reads is among them.
bool has_spiderpool_variable(const Variables& variables);

/// What rdma-qos.sh does with these variables. The result means nothing after an error.
Profile spiderpool_profile(const Variables& variables, profile_detail::Diagnostics& diagnostics);

}  // namespace rdma_qos::import_detail
