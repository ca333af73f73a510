#include <cstdint>
#include <cstdlib>
#include <string>

#include "import_property.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (!rdma_qos::imports_soundly(std::string(data, data + size))) {
    std::abort();
  }
  return 0;
}
