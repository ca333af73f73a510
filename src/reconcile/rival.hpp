#pragma once

#include "reconcile/decide.hpp"

namespace rdma_qos {

/// The program that has undone a write of ours at the link-up that followed it, as a `contested`
/// condition. It stays the port's rival until it stops, or its file no longer has the setting.
Condition rival_of(const Plan& plan, const History& history, const Policy& policy, Kernel& kernel);

}  // namespace rdma_qos
