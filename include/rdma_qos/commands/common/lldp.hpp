#pragma once

#include <cstddef>
#include <optional>
#include <set>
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
  /// It would take its PFC from the other end, as adapters do and switches do not.
  bool is_willing = false;

  bool has_dcbx() const { return pfc || classes || !applications.empty(); }
  /// Whatever else sends on the port, this is the one to compare with.
  bool is_decisive() const { return is_from_nearest_bridge && has_dcbx() && !is_willing; }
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
  /// The system and port of each sender, the one in `heard` too.
  std::set<std::string> senders;
};

/// Listens on all the links at once, and gives an answer for each. A port listens to the end
/// unless it hears a decisive frame.
std::vector<Neighbour> listen_to_switches(Kernel& kernel, const std::vector<Link>& links,
                                          std::optional<std::chrono::seconds> timeout);

}  // namespace rdma_qos
