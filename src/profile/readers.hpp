#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/field.hpp"

namespace rdma_qos::profile_detail {

/// "did you mean X?", or nothing if no candidate is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// true, yes and on, or false, no and off.
std::optional<bool> as_switch(const Field& field);

/// One of `keywords`. `allowed` is what a message offers.
std::optional<std::string> read_keyword(const Field& field,
                                        const std::vector<std::string>& keywords,
                                        std::string_view allowed);
std::optional<bool> read_switch(const Field& field, std::string_view allowed);

/// `what` is the kind of number, as in "a number of ports".
std::uint64_t read_integer(const Field& field, std::uint64_t least, std::uint64_t most,
                           std::string_view what);

/// Such as 10s, 1m30s or 1.5 min. A bare number is seconds.
std::optional<std::chrono::milliseconds> read_duration(const Field& field,
                                                       std::chrono::milliseconds least,
                                                       std::chrono::milliseconds most);
std::string duration_text(std::chrono::milliseconds duration);

/// Bits a second, in powers of 1000.
std::optional<Rate> read_rate(const Field& field);
/// Bytes, in powers of 1024 however the unit is spelt.
std::optional<std::uint32_t> read_size(const Field& field);
/// Percent.
std::optional<unsigned> read_share(const Field& field);
std::optional<std::uint64_t> read_in_range(const Field& field, const NumberRange& range);
std::optional<StormTimeout> read_storm_timeout(const Field& field);

/// `names` are those of priority, dscp and tos that it may have.
std::optional<Marking> read_marking(const Field& field, const std::vector<std::string>& names,
                                    std::string_view example);
std::optional<Priority> read_priority(const Field& field);
std::optional<Dscp> read_dscp(const Field& field);
std::optional<Tos> read_tos(const Field& field);
std::optional<DscpRules> read_dscp_map(const Field& field);
std::optional<PrioritySet> read_priorities(const Field& field, std::string_view allowed);
std::optional<PrioritySet> read_ecn(const Field& field);
/// Those of a traffic class or buffer: there may be none, and a bare 0 is priority 0.
PrioritySet read_member_priorities(const Field& field);
std::optional<RoceMode> read_roce_mode(const Field& field);
/// The names of a group's settings, where `ecn` and `cnp` stand for two each.
SettingSet read_setting_names(const Field& field);

std::optional<TrafficClasses> read_traffic_classes(const Field& field);
std::optional<std::vector<Buffer>> read_buffers(const Field& field);

/// By driver, with drivers and parameters under the names that their tables use.
std::optional<DcqcnByDriver> read_dcqcn(const Field& field);

/// The items of `nics` or `exclude`, with PCI addresses in the kernel's form.
std::vector<Selector> read_selectors(const Field& field);

}  // namespace rdma_qos::profile_detail
