#pragma once

#include <gtest/gtest.h>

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
    testing::AssertionResult result(condition());
    if (result || std::chrono::steady_clock::now() > deadline) {
      return result;
    }
    pause_for(40ms);
  }
}

// Waits until no NIC has been read or written, and the unit's daemon has slept, for `silence`.
// The default outlasts the second for which the kernel may hold back a carrier change.
testing::AssertionResult goes_quiet(Duration silence = 1300ms);

}  // namespace lab
