#include "rdma_qos/model/ipv4.hpp"

#include <fmt/format.h>

namespace rdma_qos {

std::string to_string(Ipv4Address address) {
  const std::uint32_t bits = address.bits;
  return fmt::format("{}.{}.{}.{}", bits >> 24U, bits >> 16U & 0xffU, bits >> 8U & 0xffU,
                     bits & 0xffU);
}

std::string to_string(Ipv4Prefix prefix) {
  return fmt::format("{}/{}", to_string(prefix.address), prefix.length);
}

}  // namespace rdma_qos
