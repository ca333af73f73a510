#include "rdma_qos/base/result.hpp"

#include <cstring>

namespace rdma_qos {

Error system_error(int code, std::string_view operation) {
  return {code, std::string(operation) + ": " + std::strerror(code)};
}

}  // namespace rdma_qos
