#include <arpa/inet.h>
#include <linux/fib_rules.h>
#include <netlink/route/link/vlan.h>
#include <netlink/route/route.h>
#include <netlink/route/rule.h>

#include <cerrno>
#include <new>

#include <fmt/format.h>

#include "kernel/messages.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

template <typename T>
T* allocated(T* object) {
  if (object == nullptr) {
    throw std::bad_alloc();
  }
  return object;
}

Handle<nl_addr, nl_addr_put> to_libnl(Ipv4Prefix prefix) {
  const std::uint32_t bits = htonl(prefix.address.bits);
  Handle<nl_addr, nl_addr_put> address(allocated(nl_addr_build(AF_INET, &bits, sizeof(bits))));
  nl_addr_set_prefixlen(address.get(), static_cast<int>(prefix.length));
  return address;
}

/// libnl-route only builds the request: its own sending loses the errno and the kernel's words.
template <typename Object>
Result<> send_built(int (*build)(Object*, int, nl_msg**), Object* object, int flags,
                    const WriteTarget& target) {
  nl_msg* message = nullptr;
  if (const int result = build(object, flags, &message); result < 0) {
    return Error{EINVAL, fmt::format("building a request: {}", nl_geterror(result))};
  }
  return target.route.request(NetlinkRequest(message), "the kernel refused");
}

std::optional<SubnetRoute> decode_route(Bytes payload) {
  const std::optional<rtmsg> header = decode_as<rtmsg>(payload);
  if (!header || header->rtm_family != AF_INET || header->rtm_dst_len > 32) {
    return std::nullopt;
  }
  const std::vector<Attribute> all = attributes_in(payload, sizeof(rtmsg));
  return SubnetRoute{
      .subnet = {{ntohl(attribute_of_type(all, RTA_DST).number())}, header->rtm_dst_len},
      .source = {ntohl(attribute_of_type(all, RTA_PREFSRC).number())},
      .link_index = static_cast<int>(attribute_of_type(all, RTA_OIF).number()),
      .table = attribute_of_type(all, RTA_TABLE).as<std::uint32_t>().value_or(header->rtm_table),
      .is_ours = header->rtm_protocol == kRoutingProtocol};
}

}  // namespace

Result<std::vector<SourceRule>> LinuxKernel::source_rules() {
  NetlinkRequest request(RTM_GETRULE, NLM_F_DUMP);
  request.put_header(fib_rule_hdr{.family = AF_INET});
  return route_.dump<std::vector<SourceRule>>(
      request, "reading routing rules", [](Bytes payload, std::vector<SourceRule>& rules) {
        const std::vector<Attribute> all = attributes_in(payload, sizeof(fib_rule_hdr));
        if (attribute_of_type(all, FRA_PROTOCOL).as<std::uint8_t>() == kRoutingProtocol &&
            attribute_of_type(all, FRA_PRIORITY).number() == kSourceRulePriority) {
          rules.push_back({{ntohl(attribute_of_type(all, FRA_SRC).number())},
                           attribute_of_type(all, FRA_TABLE).number()});
        }
      });
}

Result<std::vector<SubnetRoute>> LinuxKernel::routes(std::uint32_t table) {
  // libnl-route's cache would fetch every table, which on a router is most of the Internet.
  Result<NetlinkSocket> socket = NetlinkSocket::open(NETLINK_ROUTE);
  if (!socket) {
    return socket.error();
  }
  const int on = 1;
  ::setsockopt(socket->descriptor(), SOL_NETLINK, NETLINK_GET_STRICT_CHK, &on, sizeof(on));
  NetlinkRequest request(RTM_GETROUTE, NLM_F_DUMP);
  request.put_header(rtmsg{.rtm_family = AF_INET});
  request.put(RTA_TABLE, table);
  const auto routes = socket->dump<std::vector<SubnetRoute>>(
      request, "reading routes", [&](Bytes payload, std::vector<SubnetRoute>& found) {
        if (const std::optional<SubnetRoute> route = decode_route(payload);
            route && route->table == table) {
          found.push_back(*route);
        }
      });
  // A table exists only once it has had a route.
  return routes.failed_with(ENOENT) ? std::vector<SubnetRoute>() : routes;
}

// Rules and routes carry our protocol number, so a deletion cannot match anyone else's.
Result<> write_action(const ChangeRule& action, const WriteTarget& target) {
  const SourceRule& rule = action.rule;
  const Handle<rtnl_rule, rtnl_rule_put> object(allocated(rtnl_rule_alloc()));
  rtnl_rule_set_family(object.get(), AF_INET);
  rtnl_rule_set_src(object.get(), to_libnl({rule.source}).get());
  rtnl_rule_set_prio(object.get(), kSourceRulePriority);
  rtnl_rule_set_table(object.get(), rule.table);
  rtnl_rule_set_action(object.get(), FR_ACT_TO_TBL);
  rtnl_rule_set_protocol(object.get(), kRoutingProtocol);
  return action.add ? send_built(rtnl_rule_build_add_request, object.get(), NLM_F_EXCL, target)
                    : send_built(rtnl_rule_build_delete_request, object.get(), 0, target);
}

Result<> write_action(const ChangeRoute& action, const WriteTarget& target) {
  const SubnetRoute& route = action.route;
  const Handle<rtnl_route, rtnl_route_put> object(allocated(rtnl_route_alloc()));
  rtnl_route_set_dst(object.get(), to_libnl(route.subnet).get());
  rtnl_route_set_pref_src(object.get(), to_libnl({route.source}).get());
  rtnl_route_set_table(object.get(), route.table);
  rtnl_route_set_scope(object.get(), RT_SCOPE_LINK);
  rtnl_route_set_protocol(object.get(), kRoutingProtocol);
  rtnl_nexthop* const hop = allocated(rtnl_route_nh_alloc());
  rtnl_route_nh_set_ifindex(hop, route.link_index);
  rtnl_route_add_nexthop(object.get(), hop);
  return action.add ? send_built(rtnl_route_build_add_request, object.get(), NLM_F_EXCL, target)
                    : send_built(rtnl_route_build_del_request, object.get(), 0, target);
}

Result<> write_action(const SetVlanPriority& action, const WriteTarget& target) {
  const Handle<rtnl_link, rtnl_link_put> vlan(allocated(rtnl_link_vlan_alloc()));
  rtnl_link_set_ifindex(vlan.get(), action.link_index);
  // libnl gives each entry its position as its type, and the kernel takes only type 1.
  for (int position = 0; position <= IFLA_VLAN_QOS_MAPPING; ++position) {
    rtnl_link_vlan_set_egress_map(vlan.get(), action.socket_priority,
                                  static_cast<int>(action.priority.value()));
  }
  // Without NLM_F_CREATE this changes the link, and leaves its other entries alone.
  return send_built(rtnl_link_build_add_request, vlan.get(), 0, target);
}

Result<NextHop> LinuxKernel::next_hop(Ipv4Address from, Ipv4Address to, int link_index) {
  NetlinkRequest request(RTM_GETROUTE, 0);
  request.put_header(rtmsg{.rtm_family = AF_INET, .rtm_dst_len = 32, .rtm_src_len = 32});
  request.put<std::uint32_t>(RTA_SRC, htonl(from.bits));
  request.put<std::uint32_t>(RTA_DST, htonl(to.bits));
  request.put<int>(RTA_OIF, link_index);
  NextHop hop;
  const Result<> done =
      route_.request(request, "looking up a route", [&](const NetlinkMessage& message) {
        const std::vector<Attribute> attributes = attributes_in(message.payload, sizeof(rtmsg));
        hop = {decode_route(message.payload).value_or(SubnetRoute{}).link_index,
               contains(attributes, RTA_GATEWAY, &Attribute::type) ||
                   contains(attributes, RTA_VIA, &Attribute::type)};
      });
  return done.with_value(hop);
}

bool concerns_source_routing(const NetlinkMessage& message) {
  if (message.type == RTM_NEWADDR || message.type == RTM_DELADDR) {
    // Kubernetes adds a /32 for every service.
    return decode_as<ifaddrmsg>(message.payload).value_or(ifaddrmsg{}).ifa_prefixlen != 32;
  }
  if (message.type == RTM_DELROUTE) {
    const std::optional<SubnetRoute> route = decode_route(message.payload);
    return route && route->is_ours;
  }
  const std::vector<Attribute> attributes = attributes_in(message.payload, sizeof(fib_rule_hdr));
  return message.type == RTM_DELRULE &&
         attribute_of_type(attributes, FRA_PROTOCOL).as<std::uint8_t>() == kRoutingProtocol;
}

}  // namespace rdma_qos
