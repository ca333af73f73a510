#pragma once

#include <vector>

#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

template <typename T>
void keep(Keepable<T>& key) {
  key = {.keep = true};
}

/// The ways to stop asking for a setting, the one that gives up least first.
std::vector<Group> fallback_groups(const Group& group, Setting setting);

}  // namespace rdma_qos
