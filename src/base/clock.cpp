#include "rdma_qos/base/clock.hpp"

#include <fmt/chrono.h>

namespace rdma_qos {

std::string utc_time(std::chrono::system_clock::time_point time) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

}  // namespace rdma_qos
