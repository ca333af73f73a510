#pragma once

#include <map>
#include <optional>
#include <string>

#include "rdma_qos/profile/field.hpp"

namespace rdma_qos::profile_detail {

/// By driver, with drivers and parameters under the names that `dcqcn_parameters` uses.
std::optional<std::map<std::string, DcqcnValues>> read_dcqcn(const Field& field);

}  // namespace rdma_qos::profile_detail
