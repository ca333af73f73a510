#pragma once

#include <cstdint>
#include <string>

namespace lab {

// Reliable queue pairs of this process on an RDMA device, for as long as this object lives.
// libibverbs has no provider for the lab's devices, so this writes to uverbs itself.
class QueuePairs {
 public:
  explicit QueuePairs(const std::string& device, int count = 1);
  QueuePairs(const QueuePairs&) = delete;
  QueuePairs& operator=(const QueuePairs&) = delete;
  ~QueuePairs();

 private:
  int descriptor_;
};

// An rdma_cm listener with no queue pair, as a storage target has between connections.
class Listener {
 public:
  Listener(const std::string& ipv4_address, std::uint16_t port);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

 private:
  int descriptor_;
};

}  // namespace lab
