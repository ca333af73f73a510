#pragma once

#include <functional>
#include <vector>

#include "commands/probe/wire.hpp"

namespace rdma_qos {

inline constexpr unsigned kEcnCapable = 2;
inline constexpr unsigned kCongestionExperienced = 3;
/// Of a volley that loads a receiver: 16 MiB at the largest MTU.
inline constexpr unsigned kLargestVolley = 4096;
inline constexpr unsigned kLoadFlows = 16;

/// Sends one datagram on each of those flows, and asks the receiver what arrived.
using SendVolley =
    std::function<wire::Arrivals(const std::vector<unsigned>& flows, unsigned size, Tos tos)>;

/// In volleys that are too small to fill a queue.
Survey survey_path(const ProbeEnd& sender, unsigned mtu, const SendVolley& send);

/// In volleys that grow until they do.
Load load_path(const ProbeEnd& sender, unsigned mtu, Duration length, const SendVolley& send);

}  // namespace rdma_qos
