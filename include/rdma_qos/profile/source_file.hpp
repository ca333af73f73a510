#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "rdma_qos/base/result.hpp"

namespace rdma_qos::profile_detail {

/// The first `most_bytes` of a regular file. Anything else is refused, as it could block.
/// `what` names the file in an error, as in "the profile".
Result<std::string> read_source_file(const std::string& path, std::size_t most_bytes,
                                     std::string_view what);

}  // namespace rdma_qos::profile_detail
