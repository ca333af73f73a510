#include <linux/dcbnl.h>
#include <linux/if.h>
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <netlink/msg.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_netlink.h>

#include <gtest/gtest.h>

#include "kernel/messages.hpp"
#include "rdma_qos/kernel/links.hpp"
#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {
namespace {

Bytes payload_of(const NetlinkRequest& request) {
  const nlmsghdr* const header = nlmsg_hdr(request.get());
  return messages_in(Bytes(reinterpret_cast<const std::byte*>(header), header->nlmsg_len))
      .at(0)
      .payload;
}

NetlinkRequest dcb_reply() {
  NetlinkRequest reply(RTM_GETDCB, 0);
  reply.put_header(dcbmsg{});
  reply.put_text(DCB_ATTR_IFNAME, "eth1");
  reply.put_nest(DCB_ATTR_IEEE, [&] {
    reply.put(DCB_ATTR_IEEE_PFC, ieee_pfc{.pfc_cap = 8, .pfc_en = 0x28, .delay = 7});
    reply.put(DCB_ATTR_DCB_BUFFER, std::uint32_t{1});
    reply.put_nest(DCB_ATTR_IEEE_APP_TABLE, [&] {
      reply.put(DCB_ATTR_IEEE_APP, dcb_app{IEEE_8021QAZ_APP_SEL_DSCP, 3, 26});
      reply.put(DCB_ATTR_IEEE_APP + 1, dcb_app{255, 1, 1});
    });
  });
  return reply;
}

/// The users of port 1 in a table with one entry, which is the process 7's unless a module is
/// given.
RdmaUsers users_in(int table, const std::string& module,
                   const std::function<void(NetlinkRequest&)>& more) {
  NetlinkRequest reply(0, 0);
  reply.put_nest(table, [&] {
    reply.put_nest(table + 1, [&] {
      if (module.empty()) {
        reply.put(RDMA_NLDEV_ATTR_RES_PID, 7U);
      } else {
        reply.put_text(RDMA_NLDEV_ATTR_RES_KERN_NAME, module);
      }
      more(reply);
    });
  });
  return decode_rdma_users(payload_of(reply), 1);
}

TEST(Nldev, TheKernelsOwnQueuePairsCountOnlyIfTheyAreConnected) {
  const auto pair = [](std::uint8_t type, const std::string& module, unsigned port = 1) {
    return users_in(RDMA_NLDEV_ATTR_RES_QP, module, [&](NetlinkRequest& entry) {
      entry.put(RDMA_NLDEV_ATTR_RES_TYPE, type);
      entry.put(RDMA_NLDEV_ATTR_PORT_INDEX, port);
    });
  };
  EXPECT_EQ(pair(IB_UVERBS_QPT_UD, "mlx5_ib"), RdmaUsers{});
  EXPECT_EQ(pair(IB_UVERBS_QPT_RC, "smc"), RdmaUsers({{0, "smc"}}));
  EXPECT_EQ(pair(IB_UVERBS_QPT_RC, "smc", 2), RdmaUsers{});
  EXPECT_EQ(pair(IB_UVERBS_QPT_UD, ""), RdmaUsers({{7, ""}}));
}

TEST(Nldev, OnlyAProcesssProtectionDomainCounts) {
  const auto nothing = [](NetlinkRequest& /*entry*/) {};
  EXPECT_EQ(users_in(RDMA_NLDEV_ATTR_RES_PD, "", nothing), RdmaUsers({{7, ""}}));
  EXPECT_EQ(users_in(RDMA_NLDEV_ATTR_RES_PD, "ib_core", nothing), RdmaUsers{});
}

TEST(Nldev, AListenerCountsUnlessItIsOnAllAddresses) {
  const auto listeners_on = [](const auto& address) {
    return users_in(
               RDMA_NLDEV_ATTR_RES_CM_ID, "nvmet_rdma",
               [&](NetlinkRequest& entry) { entry.put(RDMA_NLDEV_ATTR_RES_SRC_ADDR, address); })
        .size();
  };
  EXPECT_EQ(listeners_on(sockaddr_in{.sin_family = AF_INET, .sin_port = 20}), 0U);
  EXPECT_EQ(listeners_on(sockaddr_in{.sin_family = AF_INET, .sin_addr = {1}}), 1U);
  EXPECT_EQ(listeners_on(sockaddr_in6{.sin6_family = AF_INET6, .sin6_port = 20}), 0U);
  EXPECT_EQ(listeners_on(sockaddr_in6{.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback}), 1U);
}

// The kernel's policy check refuses this before anything is looked up, so it changes nothing.
TEST(Netlink, ARefusalComesWithTheKernelsOwnWords) {
  NetlinkRequest request(RTM_GETLINK, 0);
  request.put_header(ifinfomsg{});
  request.put_text(IFLA_IFNAME, "a name that is far too long");
  const Result<> result = value_or_throw(NetlinkSocket::open(NETLINK_ROUTE))
                              .request(request, "asking", [](const NetlinkMessage& /*reply*/) {});
  ASSERT_FALSE(result);
  EXPECT_NE(result.error().message.find("policy validation"), std::string::npos)
      << result.error().message;
}

TEST(Dcb, SkipsWhatIsShortOrUnknown) {
  const NetlinkRequest reply = dcb_reply();
  const DcbState state = decode_dcb_state(payload_of(reply));
  EXPECT_EQ(state.pfc, (Pfc{{Priority(3), Priority(5)}, 8, 0, 7}));
  EXPECT_EQ(state.buffers, std::nullopt);
  EXPECT_EQ(state.dcbx, std::nullopt);
  EXPECT_EQ(state.apps, std::vector{AppEntry::for_dscp(Dscp(26), Priority(3))});
  EXPECT_EQ(decode_dcb_interface(payload_of(reply)), "eth1");
}

TEST(Dcb, ATruncatedReplyGivesNoValue) {
  const NetlinkRequest reply = dcb_reply();
  const Bytes whole = payload_of(reply);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const std::vector<std::byte> cut(whole.begin(), whole.begin() + static_cast<long>(size));
    EXPECT_EQ(decode_dcb_state(cut).pfc, std::nullopt) << size;
  }
}

NetlinkRequest link_message(unsigned char family) {
  NetlinkRequest message(RTM_NEWLINK, 0);
  message.put_header(ifinfomsg{
      .ifi_family = family, .ifi_type = ARPHRD_ETHER, .ifi_index = 26, .ifi_flags = IFF_UP});
  message.put_text(IFLA_IFNAME, "eth1.5");
  message.put(IFLA_LINK, 4);
  message.put_nest(IFLA_LINKINFO, [&] { message.put_text(IFLA_INFO_KIND, "vlan"); });
  message.put_nest(IFLA_PROP_LIST, [&] {
    message.put_text(IFLA_ALT_IFNAME, "rail1");
    message.put_text(IFLA_ALT_IFNAME, "rdmaqos1a");
  });
  return message;
}

TEST(Links, OurOwnAltnameIsNoNameOfTheLink) {
  const LinkState state = decode_link(payload_of(link_message(AF_UNSPEC))).value_or(LinkState{});
  EXPECT_EQ(state.link, (Link{26, "eth1.5", {"rail1"}, true, "vlan", 0, 4}));
  EXPECT_TRUE(state.is_pinned);
  EXPECT_TRUE(state.is_up);
  EXPECT_FALSE(state.has_carrier);
}

TEST(Links, ABridgesMessageAboutItsPortIsIgnored) {
  EXPECT_FALSE(decode_link(payload_of(link_message(AF_BRIDGE))));
}

TEST(Uevents, Decode) {
  using namespace std::string_view_literals;
  const auto text = "add@/module/rdma_cm\0ACTION=add\0DEVPATH=/module/rdma_cm\0SUBSYSTEM=module"sv;
  KernelEvents events;
  add_uevent(std::as_bytes(std::span(text)), events);
  EXPECT_TRUE(events.rdma_cm_reloaded);
  for (const auto device :
       {"ACTION=add\0DEVPATH=/devices/pci0/0000:3b:00.0/infiniband/a\0SUBSYSTEM=infiniband"sv,
        "ACTION=move\0DEVPATH=/devices/virtual/infiniband/b\0SUBSYSTEM=infiniband"sv}) {
    add_uevent(std::as_bytes(std::span(device)), events);
  }
  EXPECT_EQ(events.reset_functions, std::set<std::string>{"/sys/devices/pci0/0000:3b:00.0"});
  EXPECT_EQ(events.renamed_functions, std::set<std::string>{""});
}

}  // namespace
}  // namespace rdma_qos
