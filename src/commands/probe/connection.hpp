#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "commands/probe/cm_channel.hpp"

namespace rdma_qos {

/// Where a connection leaves this host, as rdma_cm tells.
struct ConnectionPath {
  std::string device;
  unsigned port = 0;
  unsigned gid_index = 0;
  Tos tos;
  /// The priority in a VLAN's tag.
  unsigned service_level = 0;
};

/// A reliable queue pair that only sends and receives: its memory allows no remote access.
/// Every wait ends at the deadline, with a `ProbeFailure`.
class Connection {
 public:
  /// `id` has a device already, and its events come through `channel`.
  Connection(std::shared_ptr<CmChannel> channel, CmId id, Time deadline);

  rdma_cm_id& id() { return *id_; }
  CmChannel& channel() { return *channel_; }
  Time deadline() const { return deadline_; }
  ConnectionPath path() const;

  void send(wire::Kind kind);
  /// At most once.
  void send(const wire::Summary& summary);
  wire::Kind receive();
  void expect(wire::Kind kind);
  wire::Summary receive_summary();

  /// For the side that sends last: disconnects once all has arrived.
  void hang_up();
  /// For the other side, whose queue pair must last until it has acknowledged that.
  void await_hang_up();

 private:
  std::uint8_t* receive_slot(std::size_t slot);
  void post_receive(std::size_t slot);
  /// Handles at least one completion.
  void make_progress();
  bool poll_completions();
  void sleep_until_completion();

  // In the order that they depend on each other.
  std::shared_ptr<CmChannel> channel_;
  CmId id_;
  std::vector<std::uint8_t> buffer_;
  Handle<ibv_pd, ibv_dealloc_pd> domain_;
  Handle<ibv_mr, ibv_dereg_mr> region_;
  Handle<ibv_comp_channel, ibv_destroy_comp_channel> notifications_;
  Handle<ibv_cq, ibv_destroy_cq> completions_;
  Handle<rdma_cm_id, rdma_destroy_qp> queue_pair_;

  Time deadline_;
  unsigned sends_in_flight_ = 0;
  std::deque<wire::Kind> received_;
  std::optional<wire::Summary> summary_;
};

[[noreturn]] void fail_on_protocol();

/// Times round trips, and then a stream. Each stops after a second, or at the protocol's limit.
ProbeTiming send_traffic(Connection& connection);
/// The other side of that.
void answer_traffic(Connection& connection);

/// Percentiles by nearest rank.
ProbeTiming timing_of(std::vector<std::uint64_t> round_trips_ns);

}  // namespace rdma_qos
