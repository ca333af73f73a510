#pragma once

#include <chrono>
#include <string>

namespace rdma_qos {

/// Counts from boot and is the same in every process, so its times can be kept under /run.
using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;

/// Rounded up to what a person wants to read: "4 s", "12 min".
std::string roughly(Duration duration);

}  // namespace rdma_qos
