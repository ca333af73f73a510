#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/base/result.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

struct WatchOptions {
  std::vector<Selector> only;
  std::optional<std::uint64_t> count;
  Duration interval{};
  bool json = false;
};

/// Shows samples on standard output until there have been `count`, or a signal ends it.
/// ENODEV if one of `only` stands for no port.
Result<> run_watch(const Profile& profile, const WatchOptions& options);

}  // namespace rdma_qos
