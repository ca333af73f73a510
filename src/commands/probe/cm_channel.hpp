#pragma once

#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>

#include <cerrno>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "commands/probe/wire.hpp"
#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

/// Whatever ends a meeting early.
class ProbeFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One that the peer or the network may have caused.
class RemoteFailure : public ProbeFailure {
 public:
  static constexpr const char* kIfSilent =
      "if the probe runs there, ask the network team whether UDP port 4791 passes both ways";
  static constexpr const char* kIfUnwilling =
      "run the probe there with the same version, peers and options, and read what it says";

  explicit RemoteFailure(const std::string& reason, const char* what_to_do = kIfSilent)
      : ProbeFailure(reason), advice(what_to_do) {}

  const char* advice;
};

using CmId = Handle<rdma_cm_id, rdma_destroy_id>;

/// librdmacm returns -1 and sets errno; libibverbs returns the errno value.
inline void check_rdma(int result, std::string_view operation) {
  if (result != 0) {
    const Error error = system_error(result > 0 ? result : errno, operation);
    // Buffers and queues alike are locked memory.
    throw ProbeFailure(error.message + (error.code == ENOMEM ? "; raise ulimit -l" : ""));
  }
}

template <typename T>
T* check_rdma(T* handle, std::string_view operation) {
  check_rdma(handle == nullptr ? -1 : 0, operation);
  return handle;
}

struct CmEvent {
  rdma_cm_event_type type{};
  int status = 0;
  /// The new identifier that comes with a connection request.
  CmId request;
  wire::Packed private_data;
};

/// rdma_cm's events. It must outlive its identifiers.
class CmChannel {
 public:
  CmChannel();

  CmId create_id();
  /// Empty once the deadline has passed.
  std::optional<CmEvent> next(Time deadline);
  int descriptor() const { return channel_->fd; }
  /// An event that is there already.
  std::optional<CmEvent> take();

 private:
  Handle<rdma_event_channel, rdma_destroy_event_channel> channel_;
};

void make_nonblocking(int descriptor);
/// Waits until one of the descriptors is readable. False once the deadline has passed.
bool wait_for_either(Time deadline, int one, int other = -1);

}  // namespace rdma_qos
