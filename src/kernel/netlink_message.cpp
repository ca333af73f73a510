#include "rdma_qos/kernel/netlink_message.hpp"

#include <netlink/attr.h>

#include <algorithm>
#include <new>
#include <stdexcept>

namespace rdma_qos {
namespace {

Bytes bytes_at(const void* data, int size) {
  return {static_cast<const std::byte*>(data), static_cast<std::size_t>(size)};
}

}  // namespace

std::string Attribute::text() const {
  const auto* characters = reinterpret_cast<const char*>(payload.data());
  return {characters, std::find(characters, characters + payload.size(), '\0')};
}

std::vector<Attribute> attributes_in(Bytes bytes, std::size_t header_size) {
  std::vector<Attribute> attributes;
  if (bytes.size() < header_size) {
    return attributes;
  }
  bytes = bytes.subspan(header_size);
  int remaining = static_cast<int>(bytes.size());
  for (const auto* attribute = reinterpret_cast<const nlattr*>(bytes.data());
       nla_ok(attribute, remaining) != 0; attribute = nla_next(attribute, &remaining)) {
    attributes.push_back({nla_type(attribute), bytes_at(nla_data(attribute), nla_len(attribute))});
  }
  return attributes;
}

Attribute attribute_of_type(const std::vector<Attribute>& attributes, int type) {
  const auto found = std::ranges::find(attributes, type, &Attribute::type);
  return found != attributes.end() ? *found : Attribute{};
}

std::vector<NetlinkMessage> messages_in(Bytes datagram) {
  std::vector<NetlinkMessage> messages;
  while (const std::optional<nlmsghdr> header = decode_as<nlmsghdr>(datagram)) {
    if (header->nlmsg_len < sizeof(nlmsghdr) || header->nlmsg_len > datagram.size()) {
      break;
    }
    messages.push_back({header->nlmsg_type, header->nlmsg_flags, header->nlmsg_seq,
                        datagram.first(header->nlmsg_len).subspan(sizeof(nlmsghdr))});
    datagram =
        datagram.subspan(std::min<std::size_t>(NLMSG_ALIGN(header->nlmsg_len), datagram.size()));
  }
  return messages;
}

std::string explanation_in(const NetlinkMessage& message) {
  std::size_t skipped = sizeof(int);
  if (const auto ack = decode_as<nlmsgerr>(message.payload); ack && message.type == NLMSG_ERROR) {
    // An error repeats the request, unless it says that it has only the header.
    skipped +=
        (message.flags & NLM_F_CAPPED) != 0 ? sizeof(nlmsghdr) : NLMSG_ALIGN(ack->msg.nlmsg_len);
  }
  return attribute_of_type(attributes_in(message.payload, skipped), NLMSGERR_ATTR_MSG).text();
}

NetlinkRequest::NetlinkRequest(int type, int flags) : message_(nlmsg_alloc_simple(type, flags)) {
  if (!message_) {
    throw std::bad_alloc();
  }
}

void NetlinkRequest::put_bytes(int type, const void* data, std::size_t size) {
  require_room(nla_put(get(), type, static_cast<int>(size), data) == 0);
}

void NetlinkRequest::put_nest(int type, const std::function<void()>& fill) {
  nlattr* const nest = nla_nest_start(get(), type | NLA_F_NESTED);
  require_room(nest != nullptr);
  fill();
  require_room(nla_nest_end(get(), nest) == 0);
}

void NetlinkRequest::require_room(bool fitted) {
  if (!fitted) {
    throw std::length_error("netlink request too large");
  }
}

}  // namespace rdma_qos
