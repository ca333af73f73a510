#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>

namespace lab {

using namespace std::chrono_literals;
using Duration = std::chrono::milliseconds;

// Generous, since an emulated guest on a busy host is slow; only a failing test waits this long.
inline constexpr Duration kPatience = 30s;

void pause_for(Duration duration);

// Polls a condition, a bool or an AssertionResult, and gives its last result.
template <typename Condition>
testing::AssertionResult eventually(Condition condition, Duration patience = kPatience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (true) {
    const auto start = std::chrono::steady_clock::now();
    testing::AssertionResult result(condition());
    const auto end = std::chrono::steady_clock::now();
    if (result || end > deadline) {
      return result;
    }
    // A costly condition would otherwise take the guest's one processor from what it waits for.
    pause_for(std::clamp<Duration>(std::chrono::ceil<Duration>(4 * (end - start)), 40ms, 500ms));
  }
}

// Waits until no NIC has been read or written, and the unit's daemon has slept, for `silence`.
// The default outlasts the second for which the kernel may hold back a carrier change.
testing::AssertionResult goes_quiet(Duration silence = 1300ms);

}  // namespace lab
