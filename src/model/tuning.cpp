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

StormTimeout StormTimeout::from_number(std::uint64_t number) {
  if (number == 0 || number >= UINT16_MAX) {
    return {number == 0 ? Kind::kOff : Kind::kAuto};
  }
  return {Kind::kAfter, std::chrono::milliseconds(number)};
}

std::uint16_t StormTimeout::number() const {
  return kind == Kind::kAuto ? UINT16_MAX : static_cast<std::uint16_t>(duration.count());
}

}  // namespace rdma_qos
