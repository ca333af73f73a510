#pragma once

#include <optional>
#include <vector>

#include "rdma_qos/profile/field.hpp"

// The lists that divide the priorities among their entries. Unlisted priorities stay unlisted.
namespace rdma_qos::profile_detail {

std::optional<TrafficClasses> read_traffic_classes(const Field& field);
std::optional<std::vector<Buffer>> read_buffers(const Field& field);

}  // namespace rdma_qos::profile_detail
