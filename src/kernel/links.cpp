#include "rdma_qos/kernel/links.hpp"

#include <linux/if.h>
#include <linux/if_arp.h>
#include <linux/if_bonding.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <cerrno>

#include <fmt/format.h>

#include "kernel/messages.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

std::string pin_name(int index) {
  return fmt::format("rdmaqos{:x}", index);
}

void decode_kind(const std::vector<Attribute>& info, LinkState& state) {
  state.link.kind = attribute_of_type(info, IFLA_INFO_KIND).text();
  if (state.link.kind == "vlan") {
    const std::vector<Attribute> vlan =
        attributes_in(attribute_of_type(info, IFLA_INFO_DATA).payload);
    for (const Attribute& entry :
         attributes_in(attribute_of_type(vlan, IFLA_VLAN_EGRESS_QOS).payload)) {
      const auto mapping = entry.as<ifla_vlan_qos_mapping>().value_or(ifla_vlan_qos_mapping{});
      state.egress_map[mapping.from] = Priority::from(mapping.to).value_or(Priority(0));
    }
  }
  if (attribute_of_type(info, IFLA_INFO_SLAVE_KIND).text() == "bond") {
    const std::vector<Attribute> member =
        attributes_in(attribute_of_type(info, IFLA_INFO_SLAVE_DATA).payload);
    state.usable_by_bond = attribute_of_type(member, IFLA_BOND_SLAVE_MII_STATUS)
                               .as<std::uint8_t>()
                               .value_or(BOND_LINK_UP) == BOND_LINK_UP;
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
  return route.dump<std::vector<LinkState>>(
      request, "reading network interfaces", [](Bytes payload, std::vector<LinkState>& links) {
        if (std::optional<LinkState> link = decode_link(payload)) {
          links.push_back(std::move(*link));
        }
      });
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
  const std::vector<Attribute> all = attributes_in(payload, sizeof(ifinfomsg));
  state.link.name = attribute_of_type(all, IFLA_IFNAME).text();
  state.link.physical_port_name = attribute_of_type(all, IFLA_PHYS_PORT_NAME).text();
  state.link.master = static_cast<int>(attribute_of_type(all, IFLA_MASTER).number());
  state.carrier_changes = attribute_of_type(all, IFLA_CARRIER_CHANGES).number();
  state.has_mqprio = attribute_of_type(all, IFLA_QDISC).text() == "mqprio";
  state.mtu = attribute_of_type(all, IFLA_MTU).number();
  state.max_mtu = attribute_of_type(all, IFLA_MAX_MTU).number();
  decode_kind(attributes_in(attribute_of_type(all, IFLA_LINKINFO).payload), state);
  decode_altnames(attribute_of_type(all, IFLA_PROP_LIST).payload, state);
  // A VLAN's lower interface may be in another namespace.
  if (state.link.kind == "vlan" && !contains(all, IFLA_LINK_NETNSID, &Attribute::type)) {
    state.link.lower = static_cast<int>(attribute_of_type(all, IFLA_LINK).number());
  }
  return state;
}

Result<std::vector<LinkState>> LinuxKernel::links() {
  return request_links(route_, NLM_F_DUMP, 0);
}

Result<LinkState> LinuxKernel::link(int index) {
  const Result<std::vector<LinkState>> links = request_links(route_, 0, index);
  if (!links || links->empty()) {
    return links ? system_error(ENODEV, "reading a network interface") : links.error();
  }
  return links->front();
}

Result<std::array<std::uint8_t, 16>> LinuxKernel::mqprio_classes(int index) {
  NetlinkRequest request(RTM_GETQDISC, NLM_F_ECHO);
  request.put_header(tcmsg{.tcm_ifindex = index, .tcm_parent = TC_H_ROOT});
  tc_mqprio_qopt options{};
  const Result<> done = route_.request(request, "reading mqprio", [&](const NetlinkMessage& reply) {
    options = attribute_of_type(attributes_in(reply.payload, sizeof(tcmsg)), TCA_OPTIONS)
                  .as<tc_mqprio_qopt>()
                  .value_or(options);
  });
  return done.with_value(std::to_array(options.prio_tc_map));
}

Result<> write_action(const SetMtu& action, const WriteTarget& target) {
  NetlinkRequest request = link_request(RTM_SETLINK, 0, action.link_index);
  request.put<std::uint32_t>(IFLA_MTU, action.mtu);
  return target.route.request(request, "the kernel refused");
}

bool LinuxKernel::still_has_name(const Link& link) {
  ifreq request{};
  request.ifr_ifindex = link.index;
  return ::ioctl(route_.descriptor(), SIOCGIFNAME, &request) == 0 && link.name == request.ifr_name;
}

Result<> LinuxKernel::read_by_name(const Link& link, const Operation& read) {
  if (still_has_name(link)) {
    if (Result<> result = read(); still_has_name(link)) {
      return result;
    }
  }
  return Error{ESTALE, link.name + " was renamed or removed"};
}

std::string LinuxKernel::pinned_name(const Link& link) {
  if (!pinned_names_.contains(link.index)) {
    const bool is_pinned = change_pin(route_, RTM_NEWLINKPROP, link.index) ||
                           (change_pin(route_, RTM_DELLINKPROP, link.index) &&
                            change_pin(route_, RTM_NEWLINKPROP, link.index));
    pinned_names_[link.index] = is_pinned ? pin_name(link.index) : link.name;
  }
  return pinned_names_[link.index];
}

void LinuxKernel::release_link(int index) {
  if (pinned_names_.erase(index) + found_pinned_.erase(index) != 0) {
    change_pin(route_, RTM_DELLINKPROP, index);
  }
}

}  // namespace rdma_qos
