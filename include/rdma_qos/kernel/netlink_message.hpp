#pragma once

#include <netlink/msg.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rdma_qos/base/handle.hpp"

namespace rdma_qos {

using Bytes = std::span<const std::byte>;

/// The start of `bytes` as a kernel structure; empty if there are too few.
template <typename T>
std::optional<T> decode_as(Bytes bytes) {
  if (bytes.size() < sizeof(T)) {
    return std::nullopt;
  }
  T value;
  std::memcpy(&value, bytes.data(), sizeof(T));
  return value;
}

struct Attribute {
  int type = 0;
  Bytes payload;

  template <typename T>
  std::optional<T> as() const {
    return decode_as<T>(payload);
  }
  std::uint32_t number() const { return as<std::uint32_t>().value_or(0); }
  std::string text() const;
};

/// The attributes that follow a header of `header_size` bytes, up to the first malformed one.
std::vector<Attribute> attributes_in(Bytes bytes, std::size_t header_size = 0);

/// The first of a type; without a payload if there is none.
Attribute attribute_of_type(const std::vector<Attribute>& attributes, int type);

struct NetlinkMessage {
  int type = 0;
  unsigned flags = 0;
  std::uint32_t sequence = 0;
  Bytes payload;
};

std::vector<NetlinkMessage> messages_in(Bytes datagram);

/// The kernel's own words in an acknowledgement or at the end of a dump; often empty.
std::string explanation_in(const NetlinkMessage& message);

/// A request under construction. Throws std::length_error if it outgrows a message.
class NetlinkRequest {
 public:
  NetlinkRequest(int type, int flags);
  /// Takes over a message that libnl has built.
  explicit NetlinkRequest(nl_msg* message) : message_(message) {}

  template <typename T>
  void put_header(T header) {
    require_room(nlmsg_append(get(), &header, sizeof(header), NLMSG_ALIGNTO) == 0);
  }
  template <typename T>
  void put(int type, const T& value) {
    put_bytes(type, &value, sizeof(value));
  }
  void put_text(int type, const std::string& text) {
    put_bytes(type, text.c_str(), text.size() + 1);
  }
  void put_nest(int type, const std::function<void()>& fill);

  nl_msg* get() const { return message_.get(); }

 private:
  static void require_room(bool fitted);
  void put_bytes(int type, const void* data, std::size_t size);

  Handle<nl_msg, nlmsg_free> message_;
};

}  // namespace rdma_qos
