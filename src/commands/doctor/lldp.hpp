#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rdma_qos/model/desired.hpp"
#include "rdma_qos/model/finding.hpp"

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

/// A finding for each difference, one for all that agrees, and one for all that was not announced.
/// `mtu` is the port's, which counts where the profile has none.
FindingList compare_with_switch(const std::string& port, const Desired& desired, unsigned mtu,
                                const Announcement& heard);

}  // namespace rdma_qos
