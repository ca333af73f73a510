#include "rdma_qos/kernel/links.hpp"

#include <fmt/format.h>
#include <linux/if.h>
#include <linux/if_arp.h>
#include <linux/if_bonding.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

namespace rdma_qos {
namespace {

constexpr int kDumpAttempts = 20;

std::string pin_name(int index) {
  return fmt::format("rdmaqos{:x}", index);
}

void decode_kind(Bytes nest, LinkState& state) {
  bool in_bond = false;
  for (const Attribute& attribute : attributes_in(nest)) {
    if (attribute.type == IFLA_INFO_KIND) {
      state.link.kind = attribute.text();
    } else if (attribute.type == IFLA_INFO_SLAVE_KIND) {
      in_bond = attribute.text() == "bond";
    } else if (attribute.type == IFLA_INFO_SLAVE_DATA && in_bond) {
      for (const Attribute& member : attributes_in(attribute.payload)) {
        if (member.type == IFLA_BOND_SLAVE_MII_STATUS) {
          state.usable_by_bond = member.as<std::uint8_t>() == BOND_LINK_UP;
        }
      }
    }
  }
}

void decode_altnames(Bytes nest, LinkState& state) {
  for (const Attribute& attribute : attributes_in(nest)) {
    if (attribute.type != IFLA_ALT_IFNAME) {
      continue;
    }
    if (attribute.text() == pin_name(state.link.index)) {
      state.is_pinned = true;
    } else {
      state.link.altnames.push_back(attribute.text());
    }
  }
}

NetlinkRequest link_request(int type, int flags, int index) {
  NetlinkRequest request(type, flags);
  request.put_header(ifinfomsg{.ifi_index = index});
  return request;
}

Result<std::vector<LinkState>> request_links(NetlinkSocket& route, int flags, int index) {
  NetlinkRequest request = link_request(RTM_GETLINK, flags, index);
  request.put<std::uint32_t>(IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
  std::vector<LinkState> links;
  const Result<> done =
      route.request(request, "reading network interfaces", [&](const NetlinkMessage& message) {
        if (std::optional<LinkState> link = decode_link(message.payload)) {
          links.push_back(std::move(*link));
        }
      });
  if (!done) {
    return done.error();
  }
  return links;
}

bool change_pin(NetlinkSocket& route, int type, int index) {
  NetlinkRequest request = link_request(type, 0, index);
  request.put_nest(IFLA_PROP_LIST, [&] { request.put_text(IFLA_ALT_IFNAME, pin_name(index)); });
  return static_cast<bool>(route.request(request, "changing an altname"));
}

}  // namespace

std::optional<LinkState> decode_link(Bytes payload) {
  const std::optional<ifinfomsg> header = decode_as<ifinfomsg>(payload);
  // A bridge announces its ports under its own family, also with RTM_DELLINK.
  if (!header || header->ifi_family != AF_UNSPEC) {
    return std::nullopt;
  }
  LinkState state;
  state.link.index = header->ifi_index;
  state.link.is_ethernet = header->ifi_type == ARPHRD_ETHER;
  state.is_up = (header->ifi_flags & IFF_UP) != 0;
  state.has_carrier = (header->ifi_flags & IFF_LOWER_UP) != 0;
  bool lower_is_elsewhere = false;
  for (const Attribute& attribute : attributes_in(payload, sizeof(ifinfomsg))) {
    const std::uint32_t number = attribute.as<std::uint32_t>().value_or(0);
    switch (attribute.type) {
      case IFLA_IFNAME:
        state.link.name = attribute.text();
        break;
      case IFLA_PHYS_PORT_NAME:
        state.link.physical_port_name = attribute.text();
        break;
      case IFLA_MASTER:
        state.link.master = static_cast<int>(number);
        break;
      case IFLA_LINK:
        state.link.lower = static_cast<int>(number);
        break;
      case IFLA_LINK_NETNSID:
        lower_is_elsewhere = true;
        break;
      case IFLA_CARRIER_CHANGES:
        state.carrier_changes = number;
        break;
      case IFLA_MTU:
        state.mtu = number;
        break;
      case IFLA_MAX_MTU:
        state.max_mtu = number;
        break;
      case IFLA_LINKINFO:
        decode_kind(attribute.payload, state);
        break;
      case IFLA_PROP_LIST:
        decode_altnames(attribute.payload, state);
        break;
      default:
        break;
    }
  }
  if (lower_is_elsewhere || state.link.kind != "vlan") {
    state.link.lower = 0;
  }
  return state;
}

Result<std::vector<LinkState>> list_links(NetlinkSocket& route) {
  Result<std::vector<LinkState>> links = request_links(route, NLM_F_DUMP, 0);
  for (int attempt = 1; attempt < kDumpAttempts && links.failed_with(EAGAIN); ++attempt) {
    links = request_links(route, NLM_F_DUMP, 0);
  }
  return links;
}

Result<LinkState> get_link(NetlinkSocket& route, int index) {
  const Result<std::vector<LinkState>> links = request_links(route, 0, index);
  if (!links || links->empty()) {
    return links ? system_error(ENODEV, "reading a network interface") : links.error();
  }
  return links->front();
}

Result<> set_mtu(NetlinkSocket& route, int index, unsigned mtu) {
  NetlinkRequest request = link_request(RTM_SETLINK, 0, index);
  request.put<std::uint32_t>(IFLA_MTU, mtu);
  return route.request(request, "the kernel refused");
}

bool still_has_name(const NetlinkSocket& route, const Link& link) {
  ifreq request{};
  request.ifr_ifindex = link.index;
  return ::ioctl(route.descriptor(), SIOCGIFNAME, &request) == 0 && link.name == request.ifr_name;
}

NamePin::NamePin(NetlinkSocket& route, const Link& link) : route_(route), index_(link.index) {
  bool is_pinned = change_pin(route, RTM_NEWLINKPROP, index_);
  if (!is_pinned) {
    remove_from(route, index_);
    is_pinned = change_pin(route, RTM_NEWLINKPROP, index_);
  }
  name_ = is_pinned ? pin_name(index_) : link.name;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only if memory has run out
NamePin::~NamePin() {
  remove_from(route_, index_);
}

void NamePin::remove_from(NetlinkSocket& route, int index) {
  change_pin(route, RTM_DELLINKPROP, index);
}

}  // namespace rdma_qos
