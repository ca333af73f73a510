#pragma once

#include <netinet/in.h>

#include <array>
#include <cstdint>
#include <string>

#include <fmt/format.h>

#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

/// An IPv4 or IPv6 address with a port.
class Endpoint {
 public:
  /// The address alone, to sort and compare by.
  using Key = std::array<std::uint8_t, sizeof(in6_addr)>;

  /// One host's numeric address. A link-local IPv6 address ends in "%interface".
  static Result<Endpoint> parse(const std::string& text, std::uint16_t port);
  /// An address that rdma_cm reports, which may lack the interface that `given` names.
  static Endpoint from(const sockaddr& address, const Endpoint& given);

  Endpoint with_port(std::uint16_t port) const;
  std::uint16_t port() const { return ntohs(is_v6() ? v6_.sin6_port : v4_.sin_port); }
  /// Without the port or the interface.
  std::string address() const;
  /// "192.0.2.1 port 18515".
  std::string text() const { return fmt::format("{} port {}", address(), port()); }
  sockaddr* raw() { return static_cast<sockaddr*>(is_v6() ? static_cast<void*>(&v6_) : &v4_); }
  bool is_v6() const { return v6_.sin6_family == AF_INET6; }
  Key key() const;

 private:
  sockaddr_in v4_{};
  sockaddr_in6 v6_{};
};

}  // namespace rdma_qos
