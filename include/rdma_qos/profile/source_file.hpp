#pragma once

#include <cstddef>
#include <string>

#include "rdma_qos/core/result.hpp"

namespace rdma_qos::profile_detail {

/// The first `most_bytes` of a regular file. Anything else is refused, as it could block.
Result<std::string> read_source_file(const std::string& path, std::size_t most_bytes);

}  // namespace rdma_qos::profile_detail
