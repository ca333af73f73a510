#pragma once

#include "reconcile/decide.hpp"

namespace rdma_qos {

/// Adds what ends the waits of a decision, and when a write that backs off is next due.
void await(const Plan& plan, const Decision& decision, const History& history, const Policy& policy,
           Revisit& revisit);

/// Reports a plan, and gives each setting that differs the reason why it still does. `whole_way` is
/// empty unless the plan leads only to a waypoint.
void explain(Plan plan, const Plan& whole_way, const Decision& decision, const History& history,
             const Policy& policy, Kernel& kernel, SettingsReport& settings);

/// What an operator should know before a plan's steps run. `target` is the path at their end.
std::vector<std::string> cautions_about(const Plan& plan, const SettingValues& target,
                                        bool takes_bond_down, const VisitContext& context);

/// What is as the profile says, but is worth a word.
std::string warning_about(const Plan& plan, const History& history, const Policy& policy,
                          Kernel& kernel);

}  // namespace rdma_qos
