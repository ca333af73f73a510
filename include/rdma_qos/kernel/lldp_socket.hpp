#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

/// Receives the LLDP frames that the other end of one link sends. Needs CAP_NET_RAW.
class LldpSocket {
 public:
  static Result<LldpSocket> open(int link_index);

  /// One whole frame, without waiting. Empty if none waits, or it was dropped.
  Result<std::vector<std::byte>> receive();

  int descriptor() const { return socket_.get(); }

 private:
  explicit LldpSocket(Descriptor socket) : socket_(std::move(socket)) {}

  Descriptor socket_;
  std::array<std::byte, 6> own_address_{};
};

}  // namespace rdma_qos
