#pragma once

#include "reconcile/usage.hpp"

namespace rdma_qos {

/// What an operator should know before a plan's steps run. `target` is the path at their end.
std::vector<std::string> cautions_about(const Plan& plan, const SettingValues& target,
                                        bool takes_bond_down, const VisitContext& context);

}  // namespace rdma_qos
