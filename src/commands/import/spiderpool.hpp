#pragma once

#include "commands/import/variables.hpp"
#include "rdma_qos/profile/diagnostics.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos::import_detail {

/// Whether any variable that rdma-qos.sh reads is among them.
bool has_spiderpool_variable(const Variables& variables);

/// What rdma-qos.sh does with these variables. The result means nothing after an error.
Profile spiderpool_profile(const Variables& variables, profile_detail::Diagnostics& diagnostics);

}  // namespace rdma_qos::import_detail
