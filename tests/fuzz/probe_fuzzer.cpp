#include <cstdint>
#include <cstdlib>

#include "probe_property.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (!rdma_qos::is_safe_probe_input({data, size})) {
    std::abort();
  }
  return 0;
}
