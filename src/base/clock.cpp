#include "rdma_qos/base/clock.hpp"

#include <fmt/format.h>

namespace rdma_qos {

std::string roughly(Duration duration) {
  if (duration <= std::chrono::minutes(2)) {
    return fmt::format("{} s", std::chrono::ceil<std::chrono::seconds>(duration).count());
  }
  return fmt::format("{} min", std::chrono::ceil<std::chrono::minutes>(duration).count());
}

}  // namespace rdma_qos
