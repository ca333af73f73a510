#pragma once

#include "commands/probe/meeting.hpp"
#include "commands/probe/peers.hpp"

namespace rdma_qos {

/// What all ports of this host have in common in one run over a rack.
struct Rack {
  const Assignment& assignment;
  const std::vector<PeerHost>& hosts;
  std::size_t own = 0;
  /// A port listens for its first partner here, and for each further one on the next number.
  std::uint16_t first_port = 0;
  /// Of the file and the options, so that hosts with different plans refuse each other.
  std::uint64_t token = 0;
  Time end_of_meetings;
  /// Empty without --congest.
  std::optional<Time> end_of_congestion;
};

/// Meets all partners at once, so that a dead one delays no other.
PortProbe probe_rail(const Rack& rack, std::size_t rail);

}  // namespace rdma_qos
