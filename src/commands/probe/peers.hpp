#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/probe/endpoint.hpp"

namespace rdma_qos {

inline constexpr std::size_t kLargestPeersFile = std::size_t{8} << 20;

/// One line of the peers file.
struct PeerHost {
  std::string name;
  std::vector<Endpoint> rails;
  unsigned line = 0;
};

/// In the order of their addresses, so that every host makes the same plan. An error's message
/// starts with `path`, and with the line if one is at fault.
Result<std::vector<PeerHost>> parse_peers(std::string_view bytes, const std::string& path);

/// The hosts beside it on a ring, and the one opposite, which is the likeliest to be on another
/// switch. The work of a host so stays the same in a rack of any size. Ascending.
std::vector<std::size_t> partners_of(std::size_t host, std::size_t hosts);

/// For --congest, the receivers in whose turns `host` has a part, itself among them. All hosts
/// agree on the order, and no turn waits for more than nine before it.
std::vector<std::size_t> turns_of(std::size_t host, std::size_t hosts);

}  // namespace rdma_qos
