#pragma once

#include <optional>

#include "rdma_qos/profile/field.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos::profile_detail {

std::optional<Priority> read_priority(const Field& field);
std::optional<Dscp> read_dscp(const Field& field);
std::optional<Tos> read_tos(const Field& field);
std::optional<DscpRules> read_dscp_map(const Field& field);
std::optional<PrioritySet> read_pfc(const Field& field);
std::optional<PrioritySet> read_ecn(const Field& field);
/// Those of a traffic class or buffer: there may be none, and a bare 0 is priority 0.
PrioritySet read_member_priorities(const Field& field);
std::optional<Trust> read_trust(const Field& field);
std::optional<RoceMode> read_roce_mode(const Field& field);
/// The names of a group's settings, where `ecn` and `cnp` stand for two each.
SettingSet read_setting_names(const Field& field);

}  // namespace rdma_qos::profile_detail
