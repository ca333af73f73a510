#include <cstdint>
#include <cstdlib>

#include "profile_property.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/load.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (!is_refused_or_round_trips(
          rdma_qos::parse_profile(text, "fuzz.yaml", rdma_qos::dcqcn_tables()))) {
    std::abort();
  }
  return 0;
}
