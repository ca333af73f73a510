#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rdma_qos/kernel/kernel.hpp"
#include "rdma_qos/model/desired.hpp"

namespace rdma_qos {

/// What one LLDP frame says. Its text is already cut short and safe to print.
struct Announcement {
  /// The system name, or else the chassis ID.
  std::string system;
  std::string port;
  std::optional<PrioritySet> pfc;
  /// Only the classes that have a priority.
  std::optional<TrafficClasses> classes;
  std::vector<AppEntry> applications;
  std::optional<unsigned> max_frame_size;
  /// It went to the one address that no device forwards, and that DCBX uses.
  bool is_from_nearest_bridge = true;
};

/// Takes a whole Ethernet frame. Empty unless it is well-formed LLDP from a sender that is not
/// shutting down. IEEE 802.1Qaz TLVs win over their CEE forms.
std::optional<Announcement> parse_lldp(std::span<const std::byte> frame);

/// What came of listening on one port.
struct Neighbour {
  std::optional<Announcement> heard;
  /// Why nothing was heard, and what to do about it.
  std::string silence;
  std::string fix;
  /// The port's own.
  unsigned mtu = 0;
};

/// Listens on all the links at once, and gives an answer for each.
std::vector<Neighbour> listen_to_switches(Kernel& kernel, const std::vector<Link>& links,
                                          std::optional<std::chrono::seconds> timeout);

}  // namespace rdma_qos
