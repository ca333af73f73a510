#include "rdma_qos/kernel/netlink_socket.hpp"

#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <sys/socket.h>
#include <unistd.h>

#include <new>
#include <utility>

#include "rdma_qos/model/tuning.hpp"

namespace rdma_qos {
namespace {

constexpr int kEventBufferBytes = 2 * 1024 * 1024;
constexpr int kDatagramsPerDrain = 1024;
/// A dump comes in pieces of 32 KiB, and a link's altnames are limited to 64 KiB.
constexpr std::size_t kLargestDatagram = std::size_t{96} * 1024;

}  // namespace

Result<NetlinkSocket> NetlinkSocket::open(int protocol) {
  NetlinkSocket socket(nl_socket_alloc());
  if (!socket.socket_) {
    throw std::bad_alloc();
  }
  // libnl's own codes fold many errors into one, so errno is taken throughout.
  if (nl_connect(socket.socket_.get(), protocol) < 0) {
    return system_error(errno, "opening a netlink socket");
  }
  const int on = 1;
  ::setsockopt(socket.descriptor(), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
  return socket;
}

Result<NetlinkSocket> NetlinkSocket::subscribe(int protocol, std::initializer_list<int> groups) {
  Result<NetlinkSocket> socket = open(protocol);
  if (!socket) {
    return socket;
  }
  nl_sock* const handle = socket->socket_.get();
  // The ordinary option is capped by rmem_max; the forced one needs CAP_NET_ADMIN.
  if (::setsockopt(socket->descriptor(), SOL_SOCKET, SO_RCVBUFFORCE, &kEventBufferBytes,
                   sizeof(kEventBufferBytes)) < 0) {
    nl_socket_set_buffer_size(handle, kEventBufferBytes, 0);
  }
  const auto joins = [&](int group) { return nl_socket_add_membership(handle, group) >= 0; };
  if (nl_socket_set_nonblocking(handle) < 0 || !std::ranges::all_of(groups, joins)) {
    return system_error(errno, "subscribing to kernel events");
  }
  return socket;
}

void NetlinkSocket::set_membership(int group, bool member) {
  (member ? nl_socket_add_membership : nl_socket_drop_membership)(socket_.get(), group);
}

int NetlinkSocket::receive(const std::function<void(Bytes)>& on_datagram) {
  // nl_recv would peek at each datagram first, and allocate for it.
  std::array<std::byte, kLargestDatagram> buffer;
  sockaddr_nl sender{};
  socklen_t sender_size = sizeof(sender);
  const ssize_t size =
      TEMP_FAILURE_RETRY(::recvfrom(descriptor(), buffer.data(), buffer.size(), MSG_TRUNC,
                                    reinterpret_cast<sockaddr*>(&sender), &sender_size));
  if (size < 0) {
    return errno;
  }
  if (std::cmp_greater(size, buffer.size())) {
    return EMSGSIZE;
  }
  if (sender.nl_pid == 0) {
    on_datagram(Bytes(buffer).first(static_cast<std::size_t>(size)));
  }
  return 0;
}

Result<> NetlinkSocket::request(const NetlinkRequest& request, std::string_view operation,
                                const MessageHandler& on_reply,
                                const std::function<bool()>& has_enough) {
  // libnl would keep the number of a request that was sent before.
  nlmsg_hdr(request.get())->nlmsg_seq = NL_AUTO_SEQ;
  if (nl_send_auto(socket_.get(), request.get()) < 0) {
    return system_error(errno, operation);
  }
  const std::uint32_t sequence = nlmsg_hdr(request.get())->nlmsg_seq;
  std::optional<int> outcome;
  std::string explanation;
  bool interrupted = false;
  const auto on_datagram = [&](Bytes datagram) {
    for (const NetlinkMessage& message : messages_in(datagram)) {
      if (message.sequence != sequence) {
        continue;
      }
      interrupted = interrupted || (message.flags & NLM_F_DUMP_INTR) != 0;
      if (message.type == NLMSG_ERROR || message.type == NLMSG_DONE) {
        outcome = -decode_as<int>(message.payload).value_or(0);
        explanation = explanation_in(message);
      } else if (on_reply) {
        on_reply(message);
      }
    }
  };
  while (!outcome) {
    if (const int error = receive(on_datagram); error != 0) {
      outcome = error;
    } else if (has_enough && has_enough()) {
      return {};
    }
  }
  if (*outcome != 0 || interrupted) {
    Error error = system_error(*outcome != 0 ? *outcome : EAGAIN, operation);
    error.message += explanation.empty() ? "" : " (" + explanation + ")";
    return error;
  }
  return {};
}

bool NetlinkSocket::drain(const std::function<void(Bytes)>& on_datagram) {
  bool complete = true;
  for (int count = 0; count < kDatagramsPerDrain; ++count) {
    const int error = receive(on_datagram);
    if (error == EAGAIN) {
      break;
    }
    complete = complete && error == 0;
  }
  return complete;
}

}  // namespace rdma_qos
