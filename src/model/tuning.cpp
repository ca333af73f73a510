#include "rdma_qos/model/tuning.hpp"

#include <fmt/format.h>

namespace rdma_qos {

std::string to_string(Rate rate) {
  const std::uint64_t kilobits = rate.kilobits_per_second;
  if (kilobits == 0) {
    return "off";
  }
  if (kilobits % 1'000'000 == 0) {
    return fmt::format("{}Gbit", kilobits / 1'000'000);
  }
  return kilobits % 1000 == 0 ? fmt::format("{}Mbit", kilobits / 1000)
                              : fmt::format("{}kbit", kilobits);
}

std::string to_string(StormTimeout timeout) {
  if (timeout.kind == StormTimeout::Kind::kAfter) {
    return fmt::format("{}ms", timeout.duration.count());
  }
  return timeout.kind == StormTimeout::Kind::kAuto ? "auto" : "off";
}

}  // namespace rdma_qos
