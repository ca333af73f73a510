#include "rdma_qos/kernel/lldp_socket.hpp"

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "kernel/socket_filter.hpp"

namespace rdma_qos {
namespace {

constexpr std::size_t kLargestLldpFrame = 9216;

/// The last byte of each address that LLDP goes to: the nearest bridge, the nearest that is no
/// two-port relay, and the nearest customer bridge.
constexpr std::array<std::uint8_t, 3> kLldpAddresses{0x0e, 0x03, 0x00};

/// Passes incoming LLDP for those addresses. The kernel has taken off any VLAN tag.
SocketFilter lldp_filter() {
  return {
      {kLoadHalf, 0, 0, 2 * ETH_ALEN},
      {kIfEqual, 0, 9, ETH_P_LLDP},
      {kLoadWord, 0, 0, packet_property(SKF_AD_PKTTYPE)},
      {kIfEqual, 7, 0, PACKET_OUTGOING},
      {kLoadWord, 0, 0, 0},
      {kIfEqual, 0, 5, 0x0180c200},
      {kLoadHalf, 0, 0, 4},
      {kIfEqual, 2, 0, kLldpAddresses[0]},
      {kIfEqual, 1, 0, kLldpAddresses[1]},
      {kIfEqual, 0, 1, kLldpAddresses[2]},
      kKeepPacket,
      kDropPacket,
  };
}

}  // namespace

Result<LldpSocket> LldpSocket::open(int link_index) {
  // With protocol 0 nothing is queued until the filter is in place.
  LldpSocket lldp(Descriptor(::socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)));
  if (!lldp.socket_) {
    return system_error(errno, "opening a packet socket");
  }
  const int socket = lldp.descriptor();
  // A bond takes over its members' frames before a socket bound to one protocol sees them.
  sockaddr_ll link{
      .sll_family = AF_PACKET, .sll_protocol = htons(ETH_P_ALL), .sll_ifindex = link_index};
  auto* const address = reinterpret_cast<sockaddr*>(&link);
  socklen_t size = sizeof(link);
  const auto joins = [&](std::uint8_t last_byte) {
    const packet_mreq group{.mr_ifindex = link_index,
                            .mr_type = PACKET_MR_MULTICAST,
                            .mr_alen = ETH_ALEN,
                            .mr_address = {0x01, 0x80, 0xc2, 0x00, 0x00, last_byte}};
    return ::setsockopt(socket, SOL_PACKET, PACKET_ADD_MEMBERSHIP, &group, sizeof(group)) == 0;
  };
  if (!set_filter(socket, lldp_filter()) || ::bind(socket, address, size) < 0 ||
      ::getsockname(socket, address, &size) < 0 || !std::ranges::all_of(kLldpAddresses, joins)) {
    return system_error(errno, "listening for LLDP");
  }
  std::memcpy(lldp.own_address_.data(), link.sll_addr, ETH_ALEN);
  return lldp;
}

Result<std::vector<std::byte>> LldpSocket::receive() {
  std::vector<std::byte> frame(kLargestLldpFrame);
  const ssize_t received = ::recv(descriptor(), frame.data(), frame.size(), MSG_TRUNC);
  if (received < 0 && errno != EAGAIN && errno != EINTR) {
    return system_error(errno, "listening for LLDP");
  }
  const bool is_whole = received >= ETH_HLEN && std::cmp_less_equal(received, frame.size());
  // The port's own frames can come back in, from a loop or from an agent in its firmware.
  const bool is_own = std::memcmp(&frame[ETH_ALEN], own_address_.data(), ETH_ALEN) == 0;
  frame.resize(is_whole && !is_own ? static_cast<std::size_t>(received) : 0);
  return frame;
}

}  // namespace rdma_qos
