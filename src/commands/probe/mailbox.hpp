#pragma once

#include <deque>
#include <vector>

#include "commands/probe/cm_channel.hpp"

namespace rdma_qos {

/// The memory and the completions of queue pairs that only send and receive: it allows no remote
/// access. The start of a message has a slot of its own, and all share one buffer for the padding.
class Mailbox {
 public:
  /// It has `depth` slots for each direction.
  Mailbox(ibv_context* device, unsigned depth, std::size_t slot_size);

  ibv_pd* domain() const { return domain_.get(); }
  ibv_qp_init_attr attributes(ibv_qp_type type, unsigned sends, unsigned receives) const;
  void receive_from(ibv_qp* queue_pair);

  /// Pads `start` to `size`. Only while `unsent` is less than the depth.
  void send(ibv_qp* queue_pair, wire::View start, std::size_t size, ibv_send_wr request = {});
  unsigned unsent() const { return unsent_; }
  /// Once the queue pairs that have any are gone.
  void forget_unsent() {
    while (poll()) {
    }
    unsent_ = 0;
  }

  /// Handles one completion, if there is one.
  bool poll();
  /// The same after a wait, which ends early if `other` becomes readable.
  bool await(Time deadline, int other = -1);

  /// The start of each message that has arrived.
  std::deque<wire::Packed> inbox;
  /// While this is set, a send that fails stays unsent, and is no `RemoteFailure`.
  bool expects_failed_sends = false;

 private:
  std::uint8_t* slot(std::size_t index) { return &buffer_.at(index * slot_size_); }
  ibv_sge piece(const std::uint8_t* start, std::size_t size) const;
  void post_receive(std::size_t index);

  unsigned depth_;
  std::size_t slot_size_;
  // In the order that they depend on each other.
  std::vector<std::uint8_t> buffer_;
  Handle<ibv_pd, ibv_dealloc_pd> domain_;
  Handle<ibv_mr, ibv_dereg_mr> region_;
  Handle<ibv_comp_channel, ibv_destroy_comp_channel> notifications_;
  Handle<ibv_cq, ibv_destroy_cq> completions_;
  ibv_qp* receiver_ = nullptr;
  std::size_t sent_ = 0;
  unsigned unsent_ = 0;
};

}  // namespace rdma_qos
