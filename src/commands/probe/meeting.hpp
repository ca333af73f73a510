#pragma once

#include <functional>

#include "commands/probe/rendezvous.hpp"
#include "rdma_qos/commands/common/command.hpp"

namespace rdma_qos {

inline constexpr std::uint16_t kDefaultProbePort = 18520;
inline constexpr std::chrono::seconds kDefaultProbeTimeout{60};

/// How this host tests each connection.
struct Tester {
  const Assignment& assignment;
  /// A port of a rack has several connections at once, which its counters cannot tell apart. Its
  /// connected test is short and of one size.
  bool is_in_rack = false;

  ProbeDirection send(Connection& connection, const Endpoint& local, const Endpoint& peer) const;
  ProbeDirection receive(Connection& connection, const Endpoint& local, const Endpoint& peer) const;
};

/// Runs `work`, and notes the failure that ends it.
void hold_meeting(Meeting& meeting, const std::function<void()>& work);

/// --probe --peers.
ExitCode probe_rack(const Options& options, const Profile& profile);

}  // namespace rdma_qos
