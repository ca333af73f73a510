#include <cstdint>
#include <cstdlib>

#include "commands/import/import.hpp"
#include "import_property.hpp"
#include "profile_property.hpp"
#include "rdma_qos/base/text.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (!rdma_qos::imports_soundly(text) ||
      !is_refused_or_round_trips(rdma_qos::import_environment(rdma_qos::split(text, "\n")))) {
    std::abort();
  }
  return 0;
}
