#pragma once

#include <netlink/socket.h>

#include <cerrno>
#include <functional>
#include <initializer_list>
#include <string_view>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/kernel/netlink_message.hpp"

namespace rdma_qos {

class NetlinkSocket {
 public:
  using MessageHandler = std::function<void(const NetlinkMessage&)>;

  static Result<NetlinkSocket> open(int protocol);
  /// A socket that only listens to multicast groups, and never blocks.
  static Result<NetlinkSocket> subscribe(int protocol, std::initializer_list<int> groups);

  /// Sends a request and hands over each reply up to the acknowledgement. A dump that the kernel's
  /// tables changed under ends in EAGAIN. One that `has_enough` cuts short leaves the socket
  /// unusable.
  Result<> request(const NetlinkRequest& request, std::string_view operation,
                   const MessageHandler& on_reply = {},
                   const std::function<bool()>& has_enough = {});

  /// Folds a dump's replies into a table, and starts again if the kernel's changed meanwhile.
  template <typename Table>
  Result<Table> dump(const NetlinkRequest& query, std::string_view operation,
                     const std::function<void(Bytes, Table&)>& add) {
    for (int attempt = 1;; ++attempt) {
      Table table;
      const Result<> done = request(
          query, operation, [&](const NetlinkMessage& message) { add(message.payload, table); });
      if (!done.failed_with(EAGAIN) || attempt == kDumpAttempts) {
        return done.with_value(std::move(table));
      }
    }
  }

  /// Hands over a bounded number of the waiting datagrams. False if any were lost.
  bool drain(const std::function<void(Bytes)>& on_datagram);

  void set_membership(int group, bool member);
  int descriptor() const { return nl_socket_get_fd(socket_.get()); }

 private:
  static constexpr int kDumpAttempts = 20;

  explicit NetlinkSocket(nl_sock* socket) : socket_(socket) {}
  /// Waits for one datagram; one that is not from the kernel is dropped. Returns 0 or an errno.
  int receive(const std::function<void(Bytes)>& on_datagram);

  Handle<nl_sock, nl_socket_free> socket_;
};

}  // namespace rdma_qos
