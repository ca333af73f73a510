#pragma once

#include <cstdint>
#include <optional>

#include "rdma_qos/profile/field.hpp"

// Numbers with units, in any letter case and with or without a space between the two.
namespace rdma_qos::profile_detail {

/// Bits a second, in powers of 1000.
std::optional<Rate> read_rate(const Field& field);
/// Bytes, in powers of 1024 however the unit is spelt.
std::optional<std::uint32_t> read_size(const Field& field);
/// Percent.
std::optional<unsigned> read_share(const Field& field);
/// Metres.
std::optional<unsigned> read_cable_length(const Field& field);
std::optional<unsigned> read_mtu(const Field& field);
std::optional<StormTimeout> read_storm_timeout(const Field& field);

}  // namespace rdma_qos::profile_detail
