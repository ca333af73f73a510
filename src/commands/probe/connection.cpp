#include "commands/probe/connection.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rdma_qos {
namespace {

/// More than the window, so that a sender never finds the receiver without a buffer.
constexpr unsigned kQueueDepth = wire::kDataWindow + 4;
constexpr std::uint64_t kSendRequest = kQueueDepth;
/// Longer than a round trip in a data centre, so that no wake-up is timed with it.
constexpr Duration kSpinTime = std::chrono::microseconds(100);
constexpr Duration kHangUpTimeout = std::chrono::seconds(3);

[[noreturn]] void fail_on_silence() {
  throw ProbeFailure("timed out in the middle of the test");
}

}  // namespace

void fail_on_protocol() {
  throw ProbeFailure("the peer sent a message that is not valid here");
}

// The buffer has a slot for each kind of message to send, and then the slots to receive into.
Connection::Connection(std::shared_ptr<CmChannel> channel, CmId id, Time deadline)
    : channel_(std::move(channel)),
      id_(std::move(id)),
      buffer_((wire::kKinds + kQueueDepth) * wire::kDataSize),
      domain_(check_rdma(ibv_alloc_pd(id_->verbs), "ibv_alloc_pd")),
      region_(check_rdma(
          ibv_reg_mr(domain_.get(), buffer_.data(), buffer_.size(), int{IBV_ACCESS_LOCAL_WRITE}),
          "registering the test buffer (see ulimit -l)")),
      notifications_(check_rdma(ibv_create_comp_channel(id_->verbs), "ibv_create_comp_channel")),
      completions_(
          check_rdma(ibv_create_cq(id_->verbs, 2 * kQueueDepth, nullptr, notifications_.get(), 0),
                     "ibv_create_cq")),
      deadline_(deadline) {
  make_nonblocking(notifications_->fd);
  ibv_qp_init_attr attributes{.send_cq = completions_.get(),
                              .recv_cq = completions_.get(),
                              .cap = {.max_send_wr = kQueueDepth,
                                      .max_recv_wr = kQueueDepth,
                                      .max_send_sge = 1,
                                      .max_recv_sge = 1},
                              .qp_type = IBV_QPT_RC,
                              .sq_sig_all = 1};
  check_rdma(rdma_create_qp(id_.get(), domain_.get(), &attributes), "rdma_create_qp");
  queue_pair_.reset(id_.get());
  for (std::size_t kind = 0; kind < wire::kKinds; ++kind) {
    std::ranges::copy(wire::blank(static_cast<wire::Kind>(kind)), &buffer_[kind * wire::kDataSize]);
  }
  for (std::size_t slot = 0; slot < kQueueDepth; ++slot) {
    post_receive(slot);
  }
}

ConnectionPath Connection::path() const {
  // What rdma_cm asked for. From ibv_query_qp, some providers give zeros, and some the bare DSCP.
  ibv_qp_attr attributes{.qp_state = IBV_QPS_RTR};
  int unused = 0;
  check_rdma(rdma_init_qp_attr(id_.get(), &attributes, &unused), "rdma_init_qp_attr");
  return {.device = ibv_get_device_name(id_->verbs->device),
          .port = id_->port_num,
          .gid_index = attributes.ah_attr.grh.sgid_index,
          .tos = Tos(attributes.ah_attr.grh.traffic_class),
          .service_level = attributes.ah_attr.sl};
}

std::uint8_t* Connection::receive_slot(std::size_t slot) {
  return &buffer_.at((wire::kKinds + slot) * wire::kDataSize);
}

void Connection::post_receive(std::size_t slot) {
  ibv_sge piece{reinterpret_cast<std::uintptr_t>(receive_slot(slot)), wire::kDataSize,
                region_->lkey};
  ibv_recv_wr request{.wr_id = slot, .sg_list = &piece, .num_sge = 1};
  ibv_recv_wr* refused = nullptr;
  check_rdma(ibv_post_recv(id_->qp, &request, &refused), "ibv_post_recv");
}

void Connection::send(wire::Kind kind) {
  while (sends_in_flight_ == kQueueDepth) {
    make_progress();
  }
  const std::uint8_t* message = &buffer_[static_cast<std::size_t>(kind) * wire::kDataSize];
  ibv_sge piece{reinterpret_cast<std::uintptr_t>(message),
                static_cast<std::uint32_t>(wire::size_of(kind)), region_->lkey};
  ibv_send_wr request{
      .wr_id = kSendRequest, .sg_list = &piece, .num_sge = 1, .opcode = IBV_WR_SEND};
  ibv_send_wr* refused = nullptr;
  check_rdma(ibv_post_send(id_->qp, &request, &refused), "ibv_post_send");
  ++sends_in_flight_;
}

void Connection::send(const wire::Summary& summary) {
  std::ranges::copy(wire::encode(summary),
                    &buffer_[static_cast<std::size_t>(wire::Kind::kSummary) * wire::kDataSize]);
  send(wire::Kind::kSummary);
}

wire::Kind Connection::receive() {
  while (received_.empty()) {
    make_progress();
  }
  const wire::Kind kind = received_.front();
  received_.pop_front();
  return kind;
}

void Connection::expect(wire::Kind kind) {
  if (receive() != kind) {
    fail_on_protocol();
  }
}

wire::Summary Connection::receive_summary() {
  if (receive() != wire::Kind::kSummary || !summary_) {
    fail_on_protocol();
  }
  return *summary_;
}

bool Connection::poll_completions() {
  ibv_wc done{};
  const int count = ibv_poll_cq(completions_.get(), 1, &done);
  if (count == 0) {
    return false;
  }
  if (count < 0 || done.status != IBV_WC_SUCCESS) {
    throw ProbeFailure(
        fmt::format("the connection broke: {}",
                    count < 0 ? "ibv_poll_cq failed" : ibv_wc_status_str(done.status)));
  }
  if (done.wr_id == kSendRequest) {
    --sends_in_flight_;
    return true;
  }
  const wire::View message(receive_slot(done.wr_id),
                           std::min<std::size_t>(done.byte_len, wire::kDataSize));
  const std::optional<wire::Kind> kind = wire::kind_of(message);
  if (done.opcode != IBV_WC_RECV || !kind || received_.size() == kQueueDepth) {
    fail_on_protocol();
  }
  if (kind == wire::Kind::kSummary) {
    summary_ = wire::decode_summary(message);
  }
  received_.push_back(*kind);
  post_receive(done.wr_id);
  return true;
}

void Connection::make_progress() {
  const Time start = Clock::now();
  if (start >= deadline_) {
    fail_on_silence();
  }
  while (!poll_completions()) {
    if (Clock::now() - start > kSpinTime) {
      sleep_until_completion();
      return;
    }
  }
}

void Connection::sleep_until_completion() {
  while (true) {
    check_rdma(ibv_req_notify_cq(completions_.get(), 0), "ibv_req_notify_cq");
    // What completed before the request raises no notification.
    if (poll_completions()) {
      return;
    }
    if (!channel_->wait(deadline_, notifications_->fd)) {
      fail_on_silence();
    }
    ibv_cq* queue = nullptr;
    void* context = nullptr;
    if (ibv_get_cq_event(notifications_.get(), &queue, &context) == 0) {
      ibv_ack_cq_events(queue, 1);
    }
    if (poll_completions()) {
      return;
    }
    if (const std::optional<CmEvent> event = channel_->take()) {
      // The last message may have come in just ahead of the event.
      if (poll_completions()) {
        return;
      }
      throw ProbeFailure(fmt::format("the connection ended in the middle of the test ({})",
                                     rdma_event_str(event->type)));
    }
  }
}

void Connection::hang_up() {
  while (sends_in_flight_ > 0) {
    make_progress();
  }
  rdma_disconnect(id_.get());
}

void Connection::await_hang_up() {
  channel_->next(std::min(deadline_, Clock::now() + kHangUpTimeout));
  rdma_disconnect(id_.get());
}

}  // namespace rdma_qos
