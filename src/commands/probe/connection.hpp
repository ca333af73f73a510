#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "commands/probe/mailbox.hpp"

namespace rdma_qos {

/// Where a connection leaves this host, as rdma_cm tells.
struct ConnectionPath {
  std::string device;
  /// It has the ToS, and as `sl` the priority in a VLAN's tag.
  ibv_ah_attr address{};
  unsigned mtu = 0;
};

[[noreturn]] void fail_on_protocol();

/// A reliable queue pair. Every wait ends at the deadline, with a `RemoteFailure`.
class Connection {
 public:
  /// `id` has a device already, and its events come through `channel`.
  Connection(std::shared_ptr<CmChannel> channel, CmId id);

  rdma_cm_id& id() { return *id_; }
  ConnectionPath path() const;

  /// Pads it to `size`.
  void send(const wire::Message& message, std::size_t size = 0);
  wire::Message receive_any();
  template <typename Wanted>
  Wanted receive() {
    const wire::Message message = receive_any();
    if (!std::holds_alternative<Wanted>(message)) {
      fail_on_protocol();
    }
    return std::get<Wanted>(message);
  }

  /// For the side that sends last: disconnects once all has arrived.
  void hang_up();
  /// For the other side, whose queue pair must last until it has acknowledged that.
  void await_hang_up();
  /// Throws once the deadline has passed.
  void mind_deadline() const;

  Time deadline;

 private:
  /// Waits for a completion or an event.
  void make_progress();

  // In the order that they depend on each other.
  std::shared_ptr<CmChannel> channel_;
  CmId id_;
  Mailbox mailbox_;
  Handle<rdma_cm_id, rdma_destroy_qp> queue_pair_;
  std::optional<rdma_cm_event_type> ended_by_;
};

/// The most round trips and messages of a connected test. Each part also stops after a second.
struct Effort {
  unsigned pings = 0;
  unsigned data = 0;
};

/// Times round trips, and then a stream.
ProbeTiming send_traffic(Connection& connection, Effort effort);
/// The other side of that.
void answer_traffic(Connection& connection);

/// Percentiles by nearest rank.
ProbeTiming timing_of(std::vector<std::uint64_t> round_trips_ns);

}  // namespace rdma_qos
