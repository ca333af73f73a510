#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "support/files.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // The fixture deletes interfaces and the profile, which must never happen on a real host.
  if (!testing::GTEST_FLAG(list_tests) && !lab::exists("/sys/kernel/debug/nic_lab")) {
    std::cerr << "These tests run in the lab's guest only: use tests/system/run.\n";
    return EXIT_FAILURE;
  }
  const int status = RUN_ALL_TESTS();
  if (testing::UnitTest::GetInstance()->test_to_run_count() == 0) {
    std::cerr << "No test matches the filter.\n";
    return EXIT_FAILURE;
  }
  return status;
}
