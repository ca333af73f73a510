#include <cstdint>
#include <cstdlib>

#include "lldp_property.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (!rdma_qos::yields_only_safe_text(std::as_bytes(std::span(data, size)))) {
    std::abort();
  }
  return 0;
}
