#include <arpa/inet.h>
#include <linux/rtnetlink.h>

#include <cstring>

#include "kernel/messages.hpp"

namespace rdma_qos {
namespace {

constexpr sock_filter instruction(unsigned code, std::size_t operand, std::size_t skip_if_true = 0,
                                  std::size_t skip_if_false = 0) {
  return {static_cast<std::uint16_t>(code), static_cast<std::uint8_t>(skip_if_true),
          static_cast<std::uint8_t>(skip_if_false), static_cast<std::uint32_t>(operand)};
}

constexpr std::size_t kWord = 4;

std::uint32_t first_word_of(std::string_view text) {
  std::uint32_t word = 0;
  std::memcpy(&word, text.data(), std::min(text.size(), kWord));
  return ntohl(word);
}

void keep_if_equal(SocketFilter& filter, std::uint32_t value) {
  filter.insert(filter.end(), {instruction(kIfEqual, value, 0, 1), kKeepPacket});
}

/// From the offset in the accumulator to that of an attribute. A message without it is kept.
void find_attribute(SocketFilter& filter, int search, unsigned type) {
  filter.insert(filter.end(), {instruction(BPF_LDX | BPF_IMM, type),
                               instruction(kLoadWord, packet_property(search))});
  keep_if_equal(filter, 0);
}

}  // namespace

SocketFilter link_event_filter(const std::set<int>& virtual_links) {
  SocketFilter filter{
      instruction(kLoadHalf, offsetof(nlmsghdr, nlmsg_type)),
      instruction(kIfEqual, htons(RTM_NEWLINK), 2), instruction(kIfEqual, htons(RTM_DELLINK), 1),
      kKeepPacket,
      // A bridge announces its ports again under its own family, without their kind.
      instruction(BPF_LD | BPF_B | BPF_ABS, NLMSG_HDRLEN), instruction(kIfEqual, AF_UNSPEC, 1),
      kDropPacket, instruction(kLoadWord, NLMSG_HDRLEN + offsetof(ifinfomsg, ifi_index))};
  for (const int index : virtual_links) {
    keep_if_equal(filter, htonl(static_cast<std::uint32_t>(index)));
  }
  filter.push_back(instruction(BPF_LD | BPF_IMM, NLMSG_LENGTH(sizeof(ifinfomsg))));
  find_attribute(filter, SKF_AD_NLATTR, IFLA_LINKINFO);
  find_attribute(filter, SKF_AD_NLATTR_NEST, IFLA_INFO_KIND);
  filter.insert(filter.end(), {instruction(BPF_MISC | BPF_TAX, 0),
                               instruction(BPF_LD | BPF_W | BPF_IND, sizeof(nlattr))});
  for (const std::string_view kind : kUpperKinds) {
    keep_if_equal(filter, first_word_of(kind));
  }
  filter.push_back(kDropPacket);
  return filter;
}

SocketFilter uevent_filter() {
  constexpr std::string_view kPath = "/devices/virtual/net";
  SocketFilter filter;
  for (const std::string_view action : {"add@", "move@", "remove@"}) {
    for (std::size_t offset = 0; offset < kPath.size(); offset += kWord) {
      const std::size_t words_left = (kPath.size() - offset) / kWord - 1;
      filter.insert(filter.end(), {instruction(kLoadWord, action.size() + offset),
                                   instruction(kIfEqual, first_word_of(kPath.substr(offset)), 0,
                                               2 * words_left + 1)});
    }
    filter.push_back(kDropPacket);
  }
  filter.push_back(kKeepPacket);
  return filter;
}

}  // namespace rdma_qos
