#pragma once

#include <vector>

#include "rdma_qos/profile/field.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos::profile_detail {

/// The items of `nics` or `exclude`, with PCI addresses in the kernel's form.
std::vector<Selector> read_selectors(const Field& field);

}  // namespace rdma_qos::profile_detail
