#include "commands/probe/endpoint.hpp"

#include <arpa/inet.h>
#include <net/if.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace rdma_qos {

Result<Endpoint> Endpoint::parse(const std::string& text, std::uint16_t port) {
  const auto refusal = [&](const char* reason) {
    return Error{EINVAL, fmt::format("'{}' {}", text, reason)};
  };
  Endpoint endpoint;
  const std::size_t percent = text.find('%');
  const in6_addr* v6 = &endpoint.v6_.sin6_addr;
  bool is_one_host = false;
  // rdma_cm takes a loopback address for the wildcard, and would listen on every device.
  if (::inet_pton(AF_INET, text.c_str(), &endpoint.v4_.sin_addr) == 1) {
    endpoint.v4_.sin_family = AF_INET;
    const std::uint32_t first_byte = ntohl(endpoint.v4_.sin_addr.s_addr) >> 24;
    is_one_host = first_byte != 0 && first_byte != IN_LOOPBACKNET && first_byte / 16 != 0xe &&
                  endpoint.v4_.sin_addr.s_addr != INADDR_BROADCAST;
  } else if (::inet_pton(AF_INET6, text.substr(0, percent).c_str(), &endpoint.v6_.sin6_addr) == 1) {
    endpoint.v6_.sin6_family = AF_INET6;
    if (IN6_IS_ADDR_V4MAPPED(v6)) {
      return refusal("is an IPv4 address; write it as one");
    }
    if (IN6_IS_ADDR_LINKLOCAL(v6) != (percent != std::string::npos)) {
      return refusal("must end in %INTERFACE if it is link-local, and only then");
    }
    if (percent != std::string::npos) {
      endpoint.v6_.sin6_scope_id = ::if_nametoindex(text.substr(percent + 1).c_str());
      if (endpoint.v6_.sin6_scope_id == 0) {
        return refusal("names an interface that is not here");
      }
    }
    is_one_host =
        !IN6_IS_ADDR_UNSPECIFIED(v6) && !IN6_IS_ADDR_LOOPBACK(v6) && !IN6_IS_ADDR_MULTICAST(v6);
  } else {
    return refusal("is not a numeric IPv4 or IPv6 address");
  }
  if (!is_one_host) {
    return refusal("is a wildcard, loopback or multicast address; give that of one RoCE interface");
  }
  return endpoint.with_port(port);
}

Endpoint Endpoint::from(const sockaddr& address, const Endpoint& given) {
  Endpoint endpoint;
  if (address.sa_family == AF_INET6) {
    std::memcpy(&endpoint.v6_, &address, sizeof endpoint.v6_);
    endpoint.v6_.sin6_scope_id = given.v6_.sin6_scope_id;
  } else {
    std::memcpy(&endpoint.v4_, &address, sizeof endpoint.v4_);
  }
  return endpoint;
}

Endpoint Endpoint::with_port(std::uint16_t port) const {
  Endpoint endpoint = *this;
  (is_v6() ? endpoint.v6_.sin6_port : endpoint.v4_.sin_port) = htons(port);
  return endpoint;
}

Endpoint::Key Endpoint::key() const {
  Key key{};
  if (is_v6()) {
    std::memcpy(key.data(), &v6_.sin6_addr, key.size());
  } else {
    std::memcpy(&key[key.size() - sizeof(in_addr)], &v4_.sin_addr, sizeof(in_addr));
  }
  return key;
}

std::string Endpoint::address() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (is_v6()) {
    ::inet_ntop(AF_INET6, &v6_.sin6_addr, text.data(), text.size());
  } else {
    ::inet_ntop(AF_INET, &v4_.sin_addr, text.data(), text.size());
  }
  return text.data();
}

}  // namespace rdma_qos
