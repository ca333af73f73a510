#pragma once

#include <csignal>
#include <initializer_list>

namespace rdma_qos {

/// Returns them as a set. `before` gets the mask as it was.
inline sigset_t block_signals(std::initializer_list<int> signals, sigset_t* before = nullptr) {
  sigset_t set{};
  ::sigemptyset(&set);
  for (const int signal : signals) {
    ::sigaddset(&set, signal);
  }
  ::sigprocmask(SIG_BLOCK, &set, before);
  return set;
}

}  // namespace rdma_qos
