#pragma once

#include <chrono>
#include <string>

#include <fmt/format.h>

namespace rdma_qos {

/// Counts from boot and is the same in every process, so its times can be kept under /run.
using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;

inline constexpr Time kNever = Time::max();

/// Rounded up to what a person wants to read: "4 s", "12 min".
inline std::string roughly(Duration duration) {
  if (duration <= std::chrono::minutes(2)) {
    return fmt::format("{} s", std::chrono::ceil<std::chrono::seconds>(duration).count());
  }
  return fmt::format("{} min", std::chrono::ceil<std::chrono::minutes>(duration).count());
}

}  // namespace rdma_qos
