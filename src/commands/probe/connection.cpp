#include "commands/probe/connection.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rdma_qos {
namespace {

/// More than the window, so that a sender never finds the receiver without a buffer.
constexpr unsigned kQueueDepth = wire::kDataWindow + 4;
constexpr Duration kHangUpTimeout = std::chrono::seconds(3);

/// Throws if the connection has ended.
ibv_qp_attr attributes_from_cm(rdma_cm_id& id, ibv_qp_state state) {
  ibv_qp_attr attributes{.qp_state = state};
  int unused = 0;
  if (rdma_init_qp_attr(&id, &attributes, &unused) != 0) {
    throw RemoteFailure("the connection ended as it began");
  }
  return attributes;
}

}  // namespace

void fail_on_protocol() {
  throw RemoteFailure("the peer sent a message that is not valid here",
                      RemoteFailure::kIfUnwilling);
}

Connection::Connection(std::shared_ptr<CmChannel> channel, CmId id)
    : channel_(std::move(channel)),
      id_(std::move(id)),
      mailbox_(id_->verbs, kQueueDepth, wire::kLongestMessage) {
  ibv_qp_init_attr attributes = mailbox_.attributes(IBV_QPT_RC, kQueueDepth, kQueueDepth);
  if (const int error =
          rdma_create_qp(id_.get(), mailbox_.domain(), &attributes) != 0 ? errno : 0) {
    // No event says so when the caller of a request has given up meanwhile.
    attributes_from_cm(*id_, IBV_QPS_INIT);
    check_rdma(error, "rdma_create_qp");
  }
  queue_pair_.reset(id_.get());
  mailbox_.receive_from(id_->qp);
}

ConnectionPath Connection::path() const {
  // What rdma_cm asked for. From ibv_query_qp, some providers give zeros, and some the bare DSCP.
  const ibv_qp_attr attributes = attributes_from_cm(*id_, IBV_QPS_RTR);
  return {ibv_get_device_name(id_->verbs->device), attributes.ah_attr, 128U << attributes.path_mtu};
}

void Connection::send(const wire::Message& message, std::size_t size) {
  while (mailbox_.unsent() == kQueueDepth) {
    make_progress();
  }
  const wire::Packed start = wire::encode(message);
  mailbox_.send(id_->qp, start, std::max(size, start.size()));
}

wire::Message Connection::receive_any() {
  while (mailbox_.inbox.empty()) {
    make_progress();
  }
  const std::optional<wire::Message> message = wire::decode(mailbox_.inbox.front());
  mailbox_.inbox.pop_front();
  if (!message) {
    fail_on_protocol();
  }
  return *message;
}

void Connection::mind_deadline() const {
  if (Clock::now() >= deadline) {
    throw RemoteFailure("timed out in the middle of the test");
  }
}

void Connection::make_progress() {
  mind_deadline();
  if (mailbox_.inbox.size() > kQueueDepth) {
    fail_on_protocol();
  }
  // The last message may have come in just ahead of the event.
  if (ended_by_ && !mailbox_.poll()) {
    throw RemoteFailure(fmt::format("the connection ended in the middle of the test ({})",
                                    rdma_event_str(*ended_by_)),
                        RemoteFailure::kIfUnwilling);
  }
  if (!ended_by_ && !mailbox_.await(deadline, channel_->descriptor())) {
    const std::optional<CmEvent> event = channel_->take();
    if (event && event->type != RDMA_CM_EVENT_ESTABLISHED) {
      ended_by_ = event->type;
    }
  }
}

void Connection::hang_up() {
  while (mailbox_.unsent() > 0) {
    make_progress();
  }
  rdma_disconnect(id_.get());
}

void Connection::await_hang_up() {
  if (!ended_by_) {
    channel_->next(std::min(deadline, Clock::now() + kHangUpTimeout));
  }
  rdma_disconnect(id_.get());
}

}  // namespace rdma_qos
