#pragma once

#include "rdma_qos/reconcile/engine.hpp"

namespace rdma_qos {

/// What network-online.target waits for: the ports that are still arriving, being configured or
/// coming back from our bounce. It only reads, and ends within a minute.
Result<Report> wait_until_online(Kernel& kernel, const Profile& profile,
                                 const std::string& run_directory = kRunDirectory);

}  // namespace rdma_qos
