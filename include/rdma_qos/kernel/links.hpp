#pragma once

#include <cerrno>
#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {

/// What makes a network interface what it is; a carrier change leaves all of this alone.
struct Link {
  int index = 0;
  std::string name;
  std::vector<std::string> altnames;
  bool is_ethernet = false;
  /// "bond", "vlan", "veth" and so on; empty for hardware.
  std::string kind;
  /// The index of the bond or bridge that it is a member of, or 0.
  int master = 0;
  /// The index of the interface that a VLAN sits on, or 0.
  int lower = 0;
  std::string physical_port_name;

  bool operator==(const Link&) const = default;
};

struct LinkState {
  Link link;
  bool is_up = false;
  bool has_carrier = false;
  /// False while its bond, having seen the link go, does not use it yet.
  bool usable_by_bond = true;
  unsigned carrier_changes = 0;
  unsigned mtu = 0;
  unsigned max_mtu = 0;
  /// It carries a `NamePin`'s altname, which `link.altnames` leaves out.
  bool is_pinned = false;
};

/// Decodes the payload of RTM_NEWLINK or RTM_DELLINK.
std::optional<LinkState> decode_link(Bytes payload);

Result<std::vector<LinkState>> list_links(NetlinkSocket& route);
Result<LinkState> get_link(NetlinkSocket& route, int index);

Result<> set_mtu(NetlinkSocket& route, int index, unsigned mtu);

bool still_has_name(const NetlinkSocket& route, const Link& link);

/// Runs a read that the kernel offers only by name; ESTALE if the name may have meant another link.
template <typename Read>
auto read_by_name(NetlinkSocket& route, const Link& link, Read read)
    -> decltype(read(route, link.name)) {
  if (still_has_name(route, link)) {
    auto result = read(route, link.name);
    if (still_has_name(route, link)) {
      return result;
    }
  }
  return Error{ESTALE, link.name + " was renamed or removed"};
}

/// A name that means one link for as long as this lives. dcbnl addresses links only by name, and
/// two links can swap names at any moment, so writes go to a temporary altname made of the index.
class NamePin {
 public:
  NamePin(NetlinkSocket& route, const Link& link);
  NamePin(const NamePin&) = delete;
  NamePin& operator=(const NamePin&) = delete;
  ~NamePin();  // NOLINT(bugprone-exception-escape): only if memory has run out

  /// The link's ordinary name where the kernel has no altnames.
  const std::string& name() const { return name_; }

  /// Removes the altname that a killed process left behind.
  static void remove_from(NetlinkSocket& route, int index);

 private:
  NetlinkSocket& route_;
  int index_;
  std::string name_;
};

}  // namespace rdma_qos
