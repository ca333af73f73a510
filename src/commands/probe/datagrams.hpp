#pragma once

#include <climits>
#include <map>

#include "commands/probe/connection.hpp"
#include "commands/probe/survey.hpp"

namespace rdma_qos {

using QueuePair = Handle<ibv_qp, ibv_destroy_qp>;

/// Sends datagrams to the other end of a connection, which is in `answer_volleys`. Each flow has a
/// queue pair and a flow label of its own, since drivers make the UDP source port of either.
class Flows {
 public:
  /// No volley may put more than `depth` datagrams on one flow.
  Flows(Connection& connection, unsigned count, unsigned depth);

  /// It lasts as long as this object.
  SendVolley sender();

 private:
  wire::Arrivals send(const std::vector<unsigned>& flows, unsigned size, Tos tos);
  ibv_ah* address_of(unsigned flow, Tos tos);

  Connection& connection_;
  ibv_ah_attr address_;
  unsigned depth_;
  Mailbox mailbox_;
  std::vector<QueuePair> queue_pairs_;
  std::map<std::pair<unsigned, Tos>, Handle<ibv_ah, ibv_destroy_ah>> addresses_;
  wire::Invitation receiver_;
  std::uint64_t sent_ = 0;
  unsigned largest_arrived_ = 0;
  unsigned unsendable_size_ = UINT_MAX;
};

/// Tells the sender what arrives of each volley, of at most `largest` datagrams, until it ends.
void answer_volleys(Connection& connection, unsigned largest);

/// The ToS or traffic class in the 40 bytes that a received datagram starts with.
Tos tos_in_header(wire::View header, bool is_ipv6);

}  // namespace rdma_qos
