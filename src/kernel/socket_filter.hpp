#pragma once

#include <linux/filter.h>
#include <sys/socket.h>

#include <cstdint>
#include <vector>

namespace rdma_qos {

/// Classic BPF. It loads in network byte order, whatever the order of the message.
using SocketFilter = std::vector<sock_filter>;

inline constexpr std::uint16_t kLoadWord = BPF_LD | BPF_W | BPF_ABS;
inline constexpr std::uint16_t kLoadHalf = BPF_LD | BPF_H | BPF_ABS;
inline constexpr std::uint16_t kIfEqual = BPF_JMP | BPF_JEQ | BPF_K;
inline constexpr sock_filter kKeepPacket{BPF_RET | BPF_K, 0, 0, UINT32_MAX};
inline constexpr sock_filter kDropPacket{BPF_RET | BPF_K, 0, 0, 0};

constexpr std::uint32_t packet_property(int which) {
  return static_cast<std::uint32_t>(SKF_AD_OFF + which);
}

/// Replaces the socket's filter. If the kernel refuses, as it does a long one, none is left.
inline bool set_filter(int socket, SocketFilter filter) {
  const sock_fprog program{static_cast<std::uint16_t>(filter.size()), filter.data()};
  const bool is_set =
      filter.size() <= BPF_MAXINSNS &&
      ::setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) == 0;
  if (!is_set) {
    ::setsockopt(socket, SOL_SOCKET, SO_DETACH_FILTER, &program, sizeof(program));
  }
  return is_set;
}

}  // namespace rdma_qos
