#pragma once

#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>

#include <cerrno>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

/// Whatever ends a probe early. Nothing can be retried, so it goes straight up to `run_probe`.
class ProbeFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <auto Destroy>
struct RdmaDeleter {
  void operator()(auto* handle) const { Destroy(handle); }
};

template <typename T, auto Destroy>
using RdmaHandle = std::unique_ptr<T, RdmaDeleter<Destroy>>;

using CmId = RdmaHandle<rdma_cm_id, rdma_destroy_id>;

/// librdmacm returns -1 and sets errno; libibverbs returns the errno value.
inline void check_rdma(int result, std::string_view operation) {
  if (result != 0) {
    throw ProbeFailure(system_error(result > 0 ? result : errno, operation).message);
  }
}

template <typename T>
T* check_rdma(T* handle, std::string_view operation) {
  check_rdma(handle == nullptr ? -1 : 0, operation);
  return handle;
}

}  // namespace rdma_qos
